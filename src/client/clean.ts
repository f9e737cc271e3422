import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { openLocalServices } from '../activities/open-services.js';
import type { Needs } from '../activities/services.js';
import { removeLanes } from '../activities/state/finish.js';
import { tryLock } from '../lib/lock.js';
import type { StoredRun } from '../run/store.js';
import { removeLanesFolder } from '../workspace/lanes/pool.js';
import { loadBackend } from './backend/load.js';
import { refreshRun } from './find.js';
import { keepReport } from './kept-reports.js';

export type Cleaning = 'removed' | 'kept' | 'unfinished';

/**
 * Removes an ended run's lanes, logs and refs, a fleet's from the remote too, and keeps its report. If it holds work that
 * never landed, `confirm` is asked, and without a yes only the lanes go.
 */
export async function cleanRun(run: StoredRun, confirm: (unlanded: string[]) => Promise<boolean>): Promise<Cleaning> {
  const hasRepository = existsSync(run.manifest.root);
  if (hasRepository) await refreshRun(run);
  const unlock = run.journal.state.ending || !hasRepository ? tryLock(run.lockPath) : undefined;
  if (!unlock) return 'unfinished';
  const open = hasRepository ? await openLocalServices(run) : undefined;
  try {
    if (open) await removeLanes(open);
    const refs = [...((await open?.repository.listRefs(run.ref(), `refs/ralph-origin/${run.id}`))?.keys() ?? [])];
    const unlanded = [...(open ? await tipsOnNoBranch(open, refs) : []), ...unlandedWork(run, refs)];
    if (unlanded.length && !(await confirm(unlanded))) return 'kept';
    // A full disk must not stop the command that frees it. The caller tells whether a report is there.
    await keepReport(run).catch(() => undefined);
    if (open) await (await loadBackend(run.manifest)).removeShared(run);
    await open?.repository.deleteRefs(refs);
    await removeLanesFolder(run.lanesPath);
    await rm(run.path(), { recursive: true, force: true });
    return 'removed';
  } finally {
    open?.repository.close();
    unlock();
  }
}

function unlandedWork(run: StoredRun, refs: string[]): string[] {
  const { records, ending } = run.journal.state;
  const attempts = [...records.values()].flatMap(({ work, state }) =>
    work && state.kind !== 'landed' && work.commit !== work.base ? [work.ref] : [],
  );
  const sideCommits = refs.filter((ref) => ref.startsWith(run.ref('strays/')));
  const folders = [run.path('kept'), run.path('lanes'), run.lanesPath].filter(
    (folder) => existsSync(folder) && readdirSync(folder).length,
  );
  const hasFilesElsewhere = run.journal.entries.some(
    ({ from, events }) => from && events.some((event) => event.type === 'notice' && event.droppedFrom),
  );
  const isResumable = ending?.kind === 'stopped' || ending?.kind === 'halted';
  return [
    ...attempts,
    ...sideCommits,
    ...folders,
    ...(hasFilesElsewhere ? ['the files that workers left out of commits, which `report` names'] : []),
    ...(isResumable ? ['the run itself, which `resume` would carry on'] : []),
  ];
}

/** The branch may lag, or have been rewritten or deleted. */
async function tipsOnNoBranch(
  { stored, repository }: Needs<'stored' | 'repository'>,
  refs: string[],
): Promise<string[]> {
  const alone = [];
  for (const ref of refs.filter((ref) => ref === stored.ref('tip') || ref.startsWith(stored.ref('left/')))) {
    if (await repository.git.run(['rev-list', '-1', ref, '--not', '--branches', '--remotes', '--tags']))
      alone.push(ref);
  }
  return alone;
}
