// Tries the set-up, the checks and a commit before any task has to pass them, so that no agent is paid for what it
// cannot mend. It also learns which checks are red already.
import { join } from 'node:path';
import { digest, shortCommit } from '../../lib/text.js';
import { raiseStandards, type CheckStandard } from '../../run/check-standards.js';
import type { EventBody } from '../../run/events.js';
import type { RunState } from '../../run/run-state.js';
import { tryCommit, type TrialNeeds } from '../commit/trial-commit.js';
import { Interrupted, orIfInterrupted } from '../lane-commands.js';
import type { Needs } from '../services.js';
import { findMissingProgram, findWeakness, holdToStandard, toStandard, type Baseline } from './baseline.js';
import { describeFlake } from './check-commit.js';
import { describeCheckFailure } from './judge-check.js';
import { listChecks } from './list-checks.js';
import { measureBaselines } from './measure-baselines.js';
import type { CheckNeeds } from './run-checks.js';

export type RehearsalNeeds = CheckNeeds & TrialNeeds & Needs<'singleFlight' | 'plans' | 'backend'>;

export interface Rehearsal {
  baselines: Baseline[];
  /** Why no run should go on, and what to do. */
  problem?: string;
}

/** Does nothing if the run has been rehearsed as it is now. Halts the run for a problem. */
export function rehearse(run: RehearsalNeeds, signal: AbortSignal): Promise<void> {
  const { recorder, stop } = run;
  const conditions = digestConditions(run);
  if (recorder.state.rehearsed === conditions || recorder.state.halt || signal.aborted) return Promise.resolve();
  // Several tasks may wait for it, so only the run's own stop ends it.
  return run.singleFlight.run('/rehearsal', async () => {
    const commit = recorder.state.tip ?? run.stored.manifest.base;
    const landedBefore = recorder.state.landings.length;
    const rehearsing = rehearseCommit(run, commit, stop.signal, await findStandardsReached(run, commit));
    const rehearsal = await orIfInterrupted<Rehearsal | undefined>(undefined, rehearsing);
    if (!rehearsal) return;
    const { baselines, problem } = rehearsal;
    if (problem) return stop.halt(problem, listFailedOnce(recorder.state));
    const landedSince = recorder.state.landings.slice(landedBefore);
    recorder.record({ type: 'rehearsed', commit, conditions }, ...listBaselineEvents(baselines, landedSince));
    for (const { check, isFlaky } of baselines) if (isFlaky) recorder.noticeOnce(describeFlake(check.name));
    for (const regression of describeRegressions(run, baselines, commit))
      recorder.noticeOnce(`${regression} No task lands until that is mended.`);
  });
}

/** A task that had passed its checks may land during a rehearsal, and what it mended has to stay mended. */
function listBaselineEvents(baselines: Baseline[], landedSince: RunState['landings']): EventBody[] {
  const measured = new Map(baselines.map((baseline) => [baseline.check.name, toStandard(baseline)]));
  const results = landedSince.flatMap((landing) => landing.results);
  return [...raiseStandards(measured, results)].map(([command, { oldFailures, allows }]) => {
    const isBroken = baselines.some(({ check, missedStandard }) => check.name === command && missedStandard);
    return { type: 'baseline', command, red: oldFailures !== undefined && !isBroken, oldFailures, allows };
  });
}

/** For a step that may only go on after a rehearsal that went well. Otherwise it is interrupted. */
export async function awaitRehearsal(run: RehearsalNeeds, signal: AbortSignal): Promise<void> {
  await rehearse(run, signal);
  if (run.recorder.state.rehearsed !== digestConditions(run)) throw new Interrupted();
}

/** Changes when others commit on the branch, or a setting changes what a lane holds or runs. */
function digestConditions({ recorder, readSettings }: RehearsalNeeds): string {
  const { checks, setup, copy, allow_red, commit_message, check_timeout, sandbox } = readSettings();
  return digest(
    JSON.stringify([recorder.state.rebasedOn, checks, setup, copy, allow_red, commit_message, check_timeout, sandbox]),
  );
}

/** An agent that ran beside the rehearsal may have failed for the same cause, and gets its attempts back. */
const listFailedOnce = ({ records }: RunState): string[] =>
  [...records.values()].filter(({ failures }) => failures > 0).map(({ key }) => key);

/** What a task mended counts only while it is ticked, since the user may have taken its commit off the branch. */
async function findStandardsReached(run: RehearsalNeeds, commit: string): Promise<Map<string, CheckStandard>> {
  const { rehearsedStandards, landings } = run.recorder.state;
  const tasks = landings.length ? (await run.plans.readAt(commit)).tasks : [];
  const ticked = new Set(tasks.filter(({ done }) => done).map(({ key }) => key));
  const results = landings.flatMap(({ task, results }) => (ticked.has(task) ? results : []));
  return raiseStandards(rehearsedStandards, results);
}

const pointAt = ({ stored }: Needs<'stored'>, log = ''): string => `Its output is in ${stored.path(log)}.`;

const describeRegressions = (run: Needs<'stored'>, baselines: Baseline[], commit: string): string[] =>
  baselines.flatMap(({ red, missedStandard }) =>
    red && missedStandard
      ? `A change from outside the run has broken a check at ${shortCommit(commit)}. ` +
        `${describeCheckFailure(red, missedStandard).message} ${pointAt(run, red.log)}`
      : [],
  );

/** Why the red checks keep a run from going on without `--allow-red`, and what to do. */
function judgeBaselines(run: Needs<'stored'>, baselines: Baseline[], commit: string): string | undefined {
  const [regression] = describeRegressions(run, baselines, commit);
  if (regression) return `${regression} Commit a fix, or go on with --allow-red if the next task is to mend it.`;
  for (const { check, red } of baselines) {
    const program = red && findMissingProgram(red);
    if (program)
      return `The check \`${check.name}\` needs ${program}, which is not installed. Install it, name other checks with --check, or go on with --allow-red if the first task is to provide it.`;
    const weakness = red && findWeakness(red);
    if (!weakness) continue;
    const hint = 'Mend it, name other checks with --check, or go on with --allow-red.';
    return `The check \`${check.name}\` fails before any task has begun, and ${weakness}. ${pointAt(run, red.log)} ${hint}`;
  }
  return undefined;
}

/** `reached` holds the standards from earlier in the run. */
export async function rehearseCommit(
  run: CheckNeeds & TrialNeeds,
  commit: string,
  signal: AbortSignal,
  reached = new Map<string, CheckStandard>(),
): Promise<Rehearsal> {
  const { allow_red: allowsRed } = run.readSettings();
  const checks = await listChecks(run, commit);
  const request = { commit, checks, logs: join('logs', 'rehearsal'), alone: true, signal };
  const { setupFailure, laneFault, ...measured } = await measureBaselines(run, request);
  if (setupFailure) {
    const hint = 'Mend it, or name another as `setup` in .ralph.toml.';
    return { baselines: [], problem: `${setupFailure.message} ${pointAt(run, setupFailure.log)} ${hint}` };
  }
  const baselines = measured.baselines.map((each) => holdToStandard(each, reached.get(each.check.name)));
  const problem = allowsRed ? undefined : (laneFault ?? judgeBaselines(run, baselines, commit));
  if (problem) return { baselines, problem };

  const refusal = await tryCommit(run, commit, signal);
  if (refusal?.cause !== 'hook') return { baselines, problem: refusal?.message };
  const hint = 'Mend it, or go on with --allow-red if the first task is to mend it.';
  return {
    baselines,
    problem: allowsRed
      ? undefined
      : `A commit is refused before any task has begun. ${refusal.message} ${pointAt(run, refusal.log)} ${hint}`,
  };
}
