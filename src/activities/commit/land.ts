import type { LandResult } from '../../contract.js';
import { isExcused } from '../checks/run-checks.js';
import type { RunContext } from '../context.js';
import { adoptBranch, currentTip, recordLanding } from './tip.js';

/** Goes by the journal alone, so that no message can land what was not checked or approved. Safe to repeat. */
export function land(run: RunContext, key: string, commit: string): Promise<LandResult> {
  return run.tipLock.runExclusive(async (): Promise<LandResult> => {
    await adoptBranch(run);
    // Work that was done for the old wording must not tick the new.
    if (await run.backend.hasEditTo(key)) await run.backend.publish();
    const tip = await currentTip(run);
    const { state, settings } = run;
    const { landed, candidate, finished, rest, work, approvedWork } = state.record(key);
    if (landed?.commit === commit) return { outcome: 'landed', tip };
    const isReworded = (await run.plans.task(tip, key))?.wording !== work?.wording && approvedWork !== work?.commit;
    if (landed || isReworded || rest || !finished || finished.doubts.length) return { outcome: 'withdrawn', tip };
    if (candidate?.commit !== commit || candidate.parent !== tip || !candidate.passed) return { outcome: 'stale', tip };

    // A check that it was excused may have turned green on a candidate ahead.
    if (
      candidate.results?.some(({ command, kind, outcome }) => outcome !== 'passed' && !isExcused(state, command, kind))
    ) {
      run.record(run.taskEvent(key)({ type: 'stacked', commit, parent: tip }));
      return { outcome: 'stale', tip };
    }
    if (settings.approve_each && approvedWork !== work?.commit) {
      if (!candidate.awaitsApproval) run.record(run.taskEvent(key)({ type: 'approval-wanted', commit }));
      return { outcome: 'unapproved', tip };
    }

    if (!(await run.backend.moveTip(tip, commit))) return { outcome: 'stale', tip: await currentTip(run) };
    await recordLanding(run, key, commit);
    return { outcome: 'landed', tip: commit };
  });
}
