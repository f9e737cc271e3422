// In a fleet a landing is a push, so the candidates that have passed behind the head go with it.
import type { LandResult } from '../../contract.js';
import { getStandard, meetsStandard } from '../../run/check-standards.js';
import { reduceRun } from '../../run/reduce-run.js';
import { aboutTask, getRecord, type RunState } from '../../run/run-state.js';
import { fitsWording, getCandidate, getLandedCommit, isApproved } from '../../run/task-state.js';
import type { Needs } from '../services.js';
import { findTask } from '../state/plan-store.js';

interface Landing {
  key: string;
  commit: string;
}

/** Each is held to all that `land` asks, as the run will be once those ahead of it have landed. */
export async function findReadyBehind(
  run: Needs<'plans' | 'readSettings'>,
  before: RunState,
  { key: ahead, commit: parent }: Landing,
): Promise<Landing[]> {
  const landed = aboutTask(before, ahead)({ type: 'landed', commit: parent, unchecked: false });
  const state = reduceRun(before, [{ ...landed, at: Date.now() }]);
  for (const record of state.records.values()) {
    const candidate = getCandidate(record);
    if (candidate?.parent !== parent || candidate.status !== 'passed') continue;
    if (record.state.kind !== 'queued' || record.state.finished.flags.length) continue;
    const wording = findTask(await run.plans.readAt(parent), record.key)?.wording;
    const isReady =
      fitsWording(record, wording) &&
      (!run.readSettings().approve_each || isApproved(record, wording)) &&
      candidate.results.every((result) => meetsStandard(result, getStandard(state.checkStandards, result.command)));
    const landing = { key: record.key, commit: candidate.commit };
    if (isReady) return [landing, ...(await findReadyBehind(run, state, landing))];
  }
  return [];
}

export function listLandedAfter({ landings }: RunState, commit: string): Pick<LandResult, 'alsoLanded'> {
  const after = landings.slice(landings.findLastIndex((landing) => landing.commit === commit) + 1);
  return after.length ? { alsoLanded: after.map(({ task }) => task) } : {};
}

/** The candidate `top` and those under it that are not known to have landed, oldest first. */
export function listStackUpTo(state: RunState, top: string): Landing[] {
  const made = state.commits.get(top);
  if (!made) return [];
  const under = state.commits.get(made.parent);
  const isOpen = under && made.parent !== state.tip && !getLandedCommit(getRecord(state, under.task));
  return [...(isOpen ? listStackUpTo(state, made.parent) : []), { key: made.task, commit: top }];
}
