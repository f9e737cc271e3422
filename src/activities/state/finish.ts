import { messageOf } from '../../lib/errors.js';
import { listSome } from '../../lib/lists.js';
import { plural } from '../../lib/text.js';
import { wantedTasks } from '../../plan/order.js';
import type { Plan } from '../../plan/types.js';
import { openPullRequest } from '../../reporting/pull-request.js';
import { computeLimits, listFlagsToRaise } from '../../run/budget.js';
import type { Ending } from '../../run/event-parts.js';
import { orderOptions } from '../../run/next-step.js';
import { countTasks, getRecord } from '../../run/run-state.js';
import { isOnHold } from '../../run/task-state.js';
import { checkTipAfresh } from '../checks/final-check.js';
import type { RehearsalNeeds } from '../checks/rehearsal.js';
import { describeFault } from '../faults.js';
import { orIfInterrupted } from '../lane-commands.js';
import { moveBaseBranch } from '../merge/move-base.js';
import type { Needs } from '../services.js';
import { syncBranch, type SyncNeeds } from './sync-branch.js';

export type FinishNeeds = SyncNeeds & RehearsalNeeds & Needs<'singleFlight' | 'notifier'>;

/** Gives the run its ending, from git and the journal and from nothing else. */
export function finishRun(run: FinishNeeds, { cancelled }: { cancelled: boolean }): Promise<Ending> {
  return run.singleFlight.run('/finish', async () => {
    if (run.recorder.state.ending) return run.recorder.state.ending;
    const verdict = await syncBranch(run).then(
      ({ tip, plan }) => classifyEnding(run, plan, tip, cancelled),
      (error: unknown) => ({
        kind: 'halted' as const,
        message: run.recorder.state.halt?.message ?? describeFault(error),
      }),
    );
    const message = run.redactor.redact(verdict.message);
    const ending: Ending = { ...verdict, message, ...countTasks(run.recorder.state) };
    if (ending.kind === 'complete') await tidyUp(run);
    await run.notifier.sendNews();
    if (ending.kind !== 'stopped') await publishEnding(run, ending);
    run.recorder.record({ type: 'run-ended', ending });
    return ending;
  });
}

async function classifyEnding(
  run: FinishNeeds,
  plan: Plan,
  tip: string,
  cancelled: boolean,
): Promise<Pick<Ending, 'kind' | 'message'>> {
  const { state } = run.recorder;
  const settings = run.readSettings();
  const open = wantedTasks(plan, orderOptions(settings));
  const remaining = `${plural(open.length, 'task')} not done.`;
  if (!open.length) {
    if (plan.hasUnreadTasks) return { kind: 'incomplete', message: `Part of the plan was not read. ${plan.doubts[0]}` };
    if (state.lagging) {
      const message = `Every task has landed, but ${run.stored.manifest.branch} could not follow.`;
      return { kind: 'incomplete', message };
    }
    const problem = await orIfInterrupted(null, cancelled ? Promise.resolve(null) : checkTipAfresh(run, tip));
    if (problem === undefined) {
      const refusal = await moveBaseBranch(run, tip, state.mergeRequest);
      return refusal ? { kind: 'incomplete', message: refusal } : { kind: 'complete', message: 'Every task is done.' };
    }
    if (problem) return { kind: 'incomplete', message: problem };
  }
  if (state.halt && !state.stopRequested) return { kind: 'halted', message: state.halt.message };
  if (cancelled || run.stop.isRunStopping) return { kind: 'stopped', message: `Stopped with ${remaining}` };

  const { iterationsLeft = Infinity, budgetSpent } = computeLimits(state, settings);
  const flags = listFlagsToRaise(state, settings).join(' ');
  const halt = (limit: string): Pick<Ending, 'kind' | 'message'> => ({
    kind: 'halted',
    message: `${limit}, with ${remaining} Raise it with \`ralph-temporal resume ${flags}\`.`,
  });
  if (open.every(({ key }) => isOnHold(getRecord(state, key)))) return { kind: 'incomplete', message: remaining };
  if (budgetSpent) return halt('The budget is spent');
  if (iterationsLeft <= 0) return halt(`The limit of ${plural(state.iterations, 'iteration')} is reached`);
  return { kind: 'incomplete', message: remaining };
}

/** Removes the lanes, and the refs of work that is on the branch now. Failed attempts stay until `clean`. */
async function tidyUp(run: FinishNeeds): Promise<void> {
  const landed = [...run.recorder.state.records.values()].flatMap(({ state, work }) =>
    state.kind === 'landed' && work?.ref ? [work.ref] : [],
  );
  const candidates = await run.repository.listRefs(run.stored.ref('candidates'));
  await run.backend.deleteRefs([...landed, ...candidates.keys()]);
  await removeLanes(run);
}

export async function removeLanes(run: Needs<'stored' | 'lanes' | 'recorder'>): Promise<void> {
  const keep = run.stored.path('kept');
  const saved = await run.lanes.removeAll(keep);
  if (saved.length)
    run.recorder.noticeOnce(`What only the lanes held is kept in ${keep}: ${listSome([...new Set(saved)], 10)}`);
}

async function publishEnding(run: FinishNeeds, ending: Ending): Promise<void> {
  const { stored, redactor, notifier } = run;
  const { landings, mergeRequest, merged } = run.recorder.state;
  // `merge` never pushes.
  if (run.readSettings().pr && landings.length && !merged && !mergeRequest?.finishes) {
    try {
      run.recorder.record({
        type: 'notice',
        message: `Pull request: ${await openPullRequest(stored, redactor.values, ending.kind === 'complete')}`,
      });
    } catch (error) {
      ending.trouble = run.redactor.redact(
        `The pull request failed, and \`ralph-temporal resume\` tries it again. ${messageOf(error)}`,
      );
    }
  }
  await notifier.send({
    kind: 'ended',
    ending: ending.kind,
    message: [ending.message, ending.trouble].join(' ').trim(),
  });
}
