import { watchRun } from '../../client.js';
import type { WatchOptions } from '../../reporting/watch.js';
import type { StoredRun } from '../../run/store.js';
import { narrate } from './narrate.js';
import { isTerminal, print, safeJson } from './output.js';

export interface FollowOptions extends WatchOptions {
  json?: boolean;
  /** Notices that this command has printed already. */
  shown?: ReadonlySet<string>;
}

/** Shows a run's events until they end: live on a terminal, as plain lines in a pipe, or as JSON. */
export async function followRun(run: StoredRun, { json, shown, ...options }: FollowOptions = {}): Promise<void> {
  const live = isTerminal && !json ? new (await import('./live.js')).LiveView(run) : undefined;
  try {
    for await (const event of watchRun(run, options)) {
      if (!json && event.type === 'notice' && shown?.has(event.message)) continue;
      const lines = json ? [safeJson(event)] : await narrate(run, event);
      if (live) live.show(event, lines);
      else print(lines);
    }
  } finally {
    live?.close();
  }
}
