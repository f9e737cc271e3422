import type { LandResult } from '../../contract.js';
import { getStandard, meetsStandard } from '../../run/check-standards.js';
import { aboutTask, getRecord } from '../../run/run-state.js';
import { fitsWording, getCandidate, getLandedCommit, isApproved } from '../../run/task-state.js';
import type { Needs } from '../services.js';
import { findTask } from '../state/plan-store.js';
import { findReadyBehind, listLandedAfter } from './land-together.js';
import { adoptBranch, currentTip, publishTip, recordLanding, type TipNeeds } from './tip.js';

type LandNeeds = TipNeeds & Needs<'tipLock' | 'readSettings'>;

/** Goes by the journal alone, so that no message can land what was not checked or approved. Safe to repeat. */
export function land(run: LandNeeds, key: string, commit: string): Promise<LandResult> {
  const { recorder, backend, plans, stored } = run;
  return run.tipLock.runExclusive(async (): Promise<LandResult> => {
    await adoptBranch(run);
    // Work that was done for the old wording must not tick the new.
    if (await backend.hasEditTo(key, await currentTip(run))) await publishTip(run);
    const tip = await currentTip(run);
    const wording = findTask(await plans.readAt(tip), key)?.wording;
    const state = stored.journal.refresh();
    const record = getRecord(state, key);
    const about = aboutTask(state, key);

    if (getLandedCommit(record) === commit) return { outcome: 'landed', tip, ...listLandedAfter(state, commit) };
    if (record.state.kind !== 'queued' || record.state.finished.flags.length || !fitsWording(record, wording))
      return { outcome: 'withdrawn', tip };
    const candidate = getCandidate(record, commit);
    if (candidate?.parent !== tip || (candidate.status !== 'passed' && candidate.status !== 'awaits-approval'))
      return { outcome: 'stale', tip };

    // A candidate ahead may have mended an old failure, which then has to stay mended.
    if (candidate.results.some((result) => !meetsStandard(result, getStandard(state.checkStandards, result.command)))) {
      recorder.record(about({ type: 'stacked', commit, parent: tip }));
      return { outcome: 'stale', tip };
    }
    if (run.readSettings().approve_each && !isApproved(record, wording)) {
      if (candidate.status === 'passed') recorder.record(about({ type: 'approval-wanted', commit }));
      return { outcome: 'unapproved', tip };
    }

    const behind = backend.landsInBatches ? await findReadyBehind(run, state, { key, commit }) : [];
    const newTip = behind.at(-1)?.commit ?? commit;
    if (!(await backend.moveTip(tip, newTip))) return { outcome: 'stale', tip: await currentTip(run) };
    for (const landing of [{ key, commit }, ...behind]) await recordLanding(run, landing.key, landing.commit);
    return { outcome: 'landed', tip: newTip, ...listLandedAfter(recorder.state, commit) };
  });
}
