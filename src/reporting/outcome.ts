import { plural } from '../lib/text.js';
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
