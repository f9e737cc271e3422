import { join } from 'node:path';
import type { CheckVerdict } from '../../contract.js';
import { aboutTask, getRecord, listCandidatesUnder } from '../../run/run-state.js';
import { getCandidate } from '../../run/task-state.js';
import { findTask } from '../state/plan-store.js';
import { checkCommit, describeFlakes } from './check-commit.js';
import { listChecks } from './list-checks.js';
import { awaitRehearsal, type RehearsalNeeds } from './rehearsal.js';
import type { CheckRequest } from './run-checks.js';

export async function checkCandidate(
  run: RehearsalNeeds,
  key: string,
  commit: string,
  alone: boolean,
  signal: AbortSignal,
): Promise<CheckVerdict> {
  const { recorder, backend } = run;
  await awaitRehearsal(run, signal);
  const candidate = getCandidate(getRecord(recorder.state, key), commit);
  if (!candidate) return 'stale';
  if (candidate.status === 'passed' || candidate.status === 'awaits-approval') return 'passed';

  const about = aboutTask(recorder.state, key);
  const task = findTask(await run.plans.readAt(commit), key);
  const request: CheckRequest = {
    commit,
    checks: await listChecks(run, commit, task),
    logs: join('logs', key),
    taskId: task?.id,
    alone,
    signal,
    onStart: ({ name }, log, lane) =>
      recorder.record(
        about({ type: 'check-started', commit, command: name, machine: backend.machine, lane: lane.number, log }),
      ),
  };
  const earlier = candidate.status === 'failed' ? candidate.results : [];
  const failedBefore = earlier.filter(({ outcome }) => outcome === 'failed').map(({ command }) => command);
  const verdict = await run.checkSlots.run(
    () => listCandidatesUnder(recorder.state, commit).length,
    signal,
    () => checkCommit(run, (use) => run.lanes.borrow(commit, use), request, failedBefore),
  );
  if (!verdict) return 'stale';
  const { results, failure, needsToRunAlone } = verdict;

  recorder.record(about({ type: 'checked', commit, results, failure }));
  for (const message of describeFlakes(results)) recorder.noticeOnce(message);
  if (!failure) return 'passed';
  return needsToRunAlone ? 'failed-concurrently' : 'failed';
}
