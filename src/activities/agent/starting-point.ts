import type { AgentStart } from '../../run/event-parts.js';
import type { DueTask } from '../../run/next-step.js';
import { aboutTask, getRecord, listCandidatesUnder, type RunState } from '../../run/run-state.js';
import { rebaseChange } from '../../workspace/git/rebase-change.js';
import type { Needs } from '../services.js';

type StartNeeds = Needs<'stored' | 'recorder' | 'repository' | 'backend'>;

export type StartingPoint = Pick<AgentStart, 'base' | 'onto' | 'files' | 'conflicts' | 'needs' | 'builtOn' | 'lacks'>;

/**
 * What an agent's lane holds. An implementer goes on from the last attempt's files, and a second opinion sees the work
 * that it is about. Undefined if the task turns out to have to wait.
 */
export async function makeStartingPoint(
  run: StartNeeds,
  state: RunState,
  due: DueTask,
  onto: string,
): Promise<StartingPoint | undefined> {
  const { task, progress, needs, borrows, lacks } = due;
  const { work } = getRecord(state, task.key);
  const builtOn = [
    ...listCandidatesUnder(state, onto).flatMap((candidate) => candidate.work ?? []),
    ...borrows.flatMap((key) => getRecord(state, key).work?.commit ?? []),
  ];
  const others = { needs, builtOn, lacks };
  if (work && progress.next === 'second-opinion')
    return { ...others, base: work.base, files: work.commit, conflicts: [] };

  const base = await addBorrowedWork(run, state, due, onto);
  if (!base) return undefined;
  if (!work || progress.next !== 'implement') return { ...others, base, onto, files: base, conflicts: [] };
  const { files, conflicts } = await rebaseChange(run.repository, work, base);
  return {
    ...others,
    base,
    onto,
    files,
    conflicts: [...new Set([...work.conflicts, ...work.undecided, ...conflicts])],
  };
}

/** A commit on `onto` for each task that it borrows. These are never candidates, so nothing can be landed on them. */
async function addBorrowedWork(
  { stored, recorder, repository, backend }: StartNeeds,
  state: RunState,
  { task, borrows }: DueTask,
  onto: string,
): Promise<string | undefined> {
  let base = onto;
  for (const key of borrows) {
    const { work } = getRecord(state, key);
    if (!work) continue;
    const { files, conflicts } = await rebaseChange(repository, work, base);
    if (conflicts.length) {
      const id = state.tasks.get(key)?.id ?? key;
      const message = `waits for its turn, since the work of ${id}, which it needs, has a conflict in ${conflicts[0]}`;
      recorder.record(aboutTask(state, task.key)({ type: 'deferred', cause: 'conflict', tasks: [], message }));
      return undefined;
    }
    base = await repository.commitTree(`${files}^{tree}`, base, `The work of ${key}, which has not landed yet`);
  }
  if (base !== onto) await backend.saveRef(stored.ref('candidates', base), base);
  return base;
}
