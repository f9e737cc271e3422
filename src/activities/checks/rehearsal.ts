// Tries the set-up, the checks and a commit before any task has to pass them, so that no agent is paid for what it
// cannot mend. It also learns which checks are red already.
import { join } from 'node:path';
import { digest } from '../../lib/text.js';
import type { EventBody } from '../../run/events.js';
import type { RunState } from '../../run/run-state.js';
import { tryCommit, type TrialNeeds } from '../commit/trial-commit.js';
import { Interrupted, orIfInterrupted } from '../lane-commands.js';
import type { Needs } from '../services.js';
import { findWeakness, toBaseline, toStandard, type Baseline } from './baseline.js';
import { describeFlake } from './check-commit.js';
import { findLaneFault } from './compare-checkout.js';
import { listChecks } from './list-checks.js';
import { runChecks, type CheckNeeds, type CheckRequest, type CheckRun } from './run-checks.js';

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
    const rehearsal = await orIfInterrupted<Rehearsal | undefined>(undefined, rehearseCommit(run, commit, stop.signal));
    if (!rehearsal) return;
    const { baselines, problem } = rehearsal;
    if (problem) return stop.halt(problem, listFailedOnce(recorder.state));
    recorder.record(
      { type: 'rehearsed', commit, conditions },
      ...baselines.map((baseline): EventBody => {
        const { oldFailures, allows } = toStandard(baseline);
        return { type: 'baseline', command: baseline.check.name, red: oldFailures !== undefined, oldFailures, allows };
      }),
    );
    for (const { check, isFlaky } of baselines) if (isFlaky) recorder.noticeOnce(describeFlake(check.name));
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

export async function rehearseCommit(
  run: CheckNeeds & TrialNeeds,
  commit: string,
  signal: AbortSignal,
): Promise<Rehearsal> {
  const request: CheckRequest = {
    commit,
    checks: await listChecks(run, commit),
    logs: join('logs', 'rehearsal'),
    alone: true,
    signal,
  };
  const pointAt = (log = ''): string => `Its output is in ${run.stored.path(log)}.`;
  const runAll = (): ReturnType<typeof runChecks> => run.lanes.borrow(commit, (lane) => runChecks(run, lane, request));
  const { allow_red: allowsRed } = run.readSettings();

  const { runs, setupFailure } = await runAll();
  if (setupFailure) {
    const hint = 'Mend it, or name another as `setup` in .ralph.toml.';
    return { baselines: [], problem: `${setupFailure.message} ${pointAt(setupFailure.log)} ${hint}` };
  }
  const isRed = ({ report }: CheckRun): boolean => report !== undefined && !report.foundNoTests;
  const again = runs.some(isRed) ? (await runAll()).runs : [];
  const baselines = runs.map((first, place) => toBaseline(first, again[place]));

  const reds = baselines.flatMap(({ red }) => (red && isRed(red) ? [red] : []));
  const laneFault = reds.length && !allowsRed ? await findLaneFault(run, request, reds) : undefined;
  if (laneFault) return { baselines, problem: laneFault };
  for (const baseline of allowsRed ? [] : baselines) {
    const weakness = findWeakness(baseline);
    if (!weakness) continue;
    const hint = 'Mend it, name other checks with --check, or go on with --allow-red.';
    const problem = `The check \`${baseline.check.name}\` fails before any task has begun, and ${weakness}. ${pointAt(baseline.red?.log)} ${hint}`;
    return { baselines, problem };
  }

  const refusal = await tryCommit(run, commit, signal);
  if (refusal?.cause !== 'hook') return { baselines, problem: refusal?.message };
  const hint = 'Mend it, or go on with --allow-red if the first task is to mend it.';
  return {
    baselines,
    problem: allowsRed
      ? undefined
      : `A commit is refused before any task has begun. ${refusal.message} ${pointAt(refusal.log)} ${hint}`,
  };
}
