import { plural } from '../lib/text.js';
import type { StoredRun } from '../run/store.js';
import type { RunStatus } from './status.js';

/** Such as "3 of 5 tasks done (1 unchecked), 1 failed, 1 blocked". */
export function tally({ tasks, done, total }: RunStatus): string {
  const unchecked = tasks.filter((task) => task.unchecked).length;
  const others = ['failed', 'waiting', 'blocked', 'skipped'].flatMap((word) => {
    const count = tasks.filter(({ status }) => status === word).length;
    return count ? `${count} ${word}` : [];
  });
  return [`${done} of ${plural(total, 'task')} done${unchecked ? ` (${unchecked} unchecked)` : ''}`, ...others].join(
    ', ',
  );
}

export const stateTitle = ({ state }: RunStatus): string => state.charAt(0).toUpperCase() + state.slice(1);

/** Why the run ended, where the tally does not say it. */
export const describeState = ({ state, message, done, total }: RunStatus): string | undefined =>
  state === 'halted' || (state === 'incomplete' && done === total) ? message : undefined;

/**
 * Why the last `merge`, or the last `sync`, has not done its job. `skip`, `redo` and `accept` can each take the request
 * back, and the run may then be complete without it.
 */
export function describeUnmetRequest({ journal }: StoredRun, { finishes }: { finishes: boolean }): string | undefined {
  const events = journal.entries.flatMap((entry) => entry.events);
  const request = events.findLast((event) => event.type === 'merge-requested' && event.finishes === finishes);
  if (request?.type !== 'merge-requested') return undefined;
  const since = events.slice(events.lastIndexOf(request));
  if (since.some(({ type }) => type === 'merged' || (type === 'synced' && !finishes))) return undefined;
  const [verb, outcome] = finishes ? ['merge', 'moved'] : ['sync', 'merged in'];
  return `${request.branch} was not ${outcome}, since a later command took the ${verb} back. \`ralph-temporal ${verb}\` asks for it again.`;
}
