import type { Landing } from '../contract.js';
import { isExcused } from './check.js';
import type { OpenRun } from './open-run.js';
import { adoptBranch, currentTip, recordLanding } from './tip.js';

/** Goes by the journal alone, so that no message can land what was not checked or approved. Safe to repeat. */
export function land(run: OpenRun, key: string, commit: string): Promise<Landing> {
  return run.tipTurn.runExclusive(async (): Promise<Landing> => {
    await adoptBranch(run);
    // Work that was done for the old wording must not tick the new.
    if (await run.site.hasEditTo(key)) await run.site.publish();
    const tip = await currentTip(run);
    const { ledger, settings } = run;
    const { landed, candidate, finished, rest, work, approvedWork } = ledger.record(key);
    if (landed?.commit === commit) return { outcome: 'landed', tip };
    const isReworded = (await run.plans.task(tip, key))?.wording !== work?.wording && approvedWork !== work?.commit;
    if (landed || isReworded || rest || !finished || finished.doubts.length) return { outcome: 'withdrawn', tip };
    if (candidate?.commit !== commit || candidate.parent !== tip || !candidate.passed) return { outcome: 'stale', tip };

    // A check that it was excused may have turned green on a candidate ahead.
    if (
      candidate.results?.some(({ command, kind, outcome }) => outcome !== 'passed' && !isExcused(ledger, command, kind))
    ) {
      run.note(run.about(key)({ type: 'stacked', commit, parent: tip }));
      return { outcome: 'stale', tip };
    }
    if (settings.approve_each && approvedWork !== work?.commit) {
      if (!candidate.awaitsApproval) run.note(run.about(key)({ type: 'approval-wanted', commit }));
      return { outcome: 'unapproved', tip };
    }

    if (!(await run.site.moveTip(tip, commit))) return { outcome: 'stale', tip: await currentTip(run) };
    await recordLanding(run, key, commit);
    return { outcome: 'landed', tip: commit };
  });
}
