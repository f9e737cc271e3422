// Stays with a run until it ends, and turns its ending into the exit code.
import { catchUpWithFleet, type Launched } from '../client.js';
import { followRun, type FollowOptions } from './render/follow.js';
import { print } from './render/output.js';
import { printSummary } from './render/summary.js';

export const COMPLETE = '<promise>COMPLETE</promise>';
const EXIT_CODES = { complete: 0, incomplete: 1, halted: 1, stopped: 130 };

export interface FollowRunOptions extends Pick<FollowOptions, 'json' | 'shown'> {
  detach?: boolean;
  /** Why the command has failed although its run is complete. */
  findShortfall?: () => string | undefined;
}

/** Ctrl-C and a closed terminal stop a run that this process hosts. Any other run goes on unwatched. */
export async function followToEnd(
  launch: () => Promise<Launched | undefined>,
  { json, shown, detach, findShortfall }: FollowRunOptions,
): Promise<number> {
  const launched = await launch();
  if (!launched) {
    print(
      json ? [JSON.stringify({ type: 'nothing-to-do', at: Date.now() })] : ['Every task is done already.', COMPLETE],
    );
    return 0;
  }
  const { run, from, ended, stop } = launched;
  if (detach) {
    const uiUrl = run.journal.state.started?.uiUrl;
    const lines = [
      `Run ${run.id} goes on in the background. \`ralph-temporal status --watch\` shows it.`,
      ...(uiUrl ? [`Web UI: ${uiUrl}`] : []),
    ];
    print(json ? [JSON.stringify({ type: 'detached', at: Date.now(), run: run.id, uiUrl })] : lines);
    return 0;
  }

  if (!ended && run.journal.entries.length === from) {
    print([
      json
        ? JSON.stringify({ type: 'watching', at: Date.now(), run: run.id })
        : `Run ${run.id} is under way already, so this only watches it.`,
    ]);
  }
  const over = new AbortController();
  const interrupt = stop ?? ((): void => over.abort());
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, interrupt);
  await Promise.all([followRun(run, { json, shown, from, signal: over.signal }), ended?.finally(() => over.abort())]);

  const { ending } = run.journal.state;
  const refusal = ending && (await catchUpWithFleet(run));
  if (!json) await printSummary(run);
  if (refusal) console.error(refusal);
  const shortfall = ending?.kind === 'complete' && findShortfall?.();
  if (shortfall) console.error(shortfall);
  const kind = (refusal || shortfall) && ending.kind === 'complete' ? 'incomplete' : (ending?.kind ?? 'stopped');
  if (!json && kind === 'complete') print([COMPLETE]);
  return EXIT_CODES[kind];
}

/** Temporal's native runtime takes its time to shut down, and by now nothing is left to wait for. */
export function exitWhenFlushed(code: number): void {
  process.exitCode = code;
  process.stdout.write('', () => process.exit());
}
