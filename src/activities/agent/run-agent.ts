// One agent process, from its lane to its record. The process outlives the worker; the next worker joins it here.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { AgentReport } from '../../agents/types.js';
import type { AgentInput, AgentStep, TaskProgress } from '../../contract.js';
import type { Settings } from '../../lib/config/schema.js';
import { privateFolder } from '../../lib/files.js';
import { awaitJob, runJob } from '../../lib/process/job.js';
import type { JobResult, JobSpec } from '../../lib/process/types.js';
import { chooseSandboxBackend } from '../../lib/sandbox/choose.js';
import { computeLimits, nextBudgetSlice } from '../../run/budget.js';
import type { AgentStart } from '../../run/event-parts.js';
import { computeProgress, findDue } from '../../run/next-step.js';
import { pickAgent } from '../../run/pick-agent.js';
import { aboutTask, getRecord, type RunState } from '../../run/run-state.js';
import { getRunningAgent } from '../../run/task-state.js';
import { restoreIgnoredFiles } from '../../workspace/lanes/ignored-files.js';
import type { Lane } from '../../workspace/lanes/lane.js';
import { awaitRehearsal, type RehearsalNeeds } from '../checks/rehearsal.js';
import { reportRefusal } from '../confinement.js';
import { orIfInterrupted, prepareLane, type LaneCommandNeeds, type Preparation } from '../lane-commands.js';
import type { Needs } from '../services.js';
import { prepareJob } from './job-spec.js';
import { recordAgentResult, type ResultNeeds } from './record-result.js';
import { uncommittedFolder } from './save-work.js';
import { makeStartingPoint } from './starting-point.js';
import { inspectCheckout, rememberCheckout } from './watch-checkout.js';
import { stopWhenUnwanted } from './stop-unwanted.js';

export type AgentNeeds = RehearsalNeeds & ResultNeeds & Needs<'tipLock'>;

export async function runAgent(
  run: AgentNeeds,
  step: AgentStep,
  input: AgentInput,
  signal: AbortSignal,
): Promise<TaskProgress> {
  const { task: key, base } = input;
  const { recorder } = run;
  if (base !== run.stored.manifest.base && !recorder.state.commits.has(base))
    throw new Error('The base is no commit of this run.');
  const record = getRecord(recorder.state, key);
  if (record.turn === input.turn) {
    await (getRunningAgent(record)
      ? rejoinAgent(run, key, signal)
      : run.singleFlight.run(key, () => orIfInterrupted(undefined, startAgent(run, step, input, signal))));
  }
  // A task that has finished before its turn has no next step yet, and the scheduler picks it up when it has.
  const plan = await run.plans.readAt(base);
  const due = findDue(recorder.state, run.readSettings(), { plan, commit: base, key });
  return due?.progress ?? { ...computeProgress(recorder.state, run.readSettings(), { key }, []), next: undefined };
}

/**
 * Does nothing for an agent on another machine. The workflow sends for that one through its machine's queue.
 * With an `earlier` state, it also finds an agent that has been given up since, which is ended and has its files saved.
 */
export function rejoinAgent(run: AgentNeeds, key: string, signal: AbortSignal, earlier?: RunState): Promise<void> {
  return run.singleFlight.run(key, async () => {
    const record = getRecord(earlier ?? run.recorder.state, key);
    const start = getRunningAgent(record);
    if (start?.machine === run.backend.machine)
      await awaitAndRecord(run, { key, job: record.job ?? '', start }, (folder) =>
        awaitJob<AgentReport>(folder, signal),
      );
  });
}

/** For an agent whose machine does not answer. No attempt is spent, and what it reports later is ignored. */
export function giveUpAgent({ recorder }: Needs<'recorder'>, key: string, machine: string): void {
  const start = getRunningAgent(getRecord(recorder.state, key));
  if (start?.machine !== machine) return;
  const about = aboutTask(recorder.state, key);
  recorder.record(about({ type: 'agent-ended', log: start.log, usage: {}, elapsedMs: 0, interrupted: 'lost' }));
}

async function startAgent(run: AgentNeeds, step: AgentStep, input: AgentInput, signal: AbortSignal): Promise<void> {
  const { stored, recorder, backend, lanes } = run;
  const key = input.task;
  const { machine } = backend;
  // Only a task's first agent runs beside the rehearsal. The built-in one has to know beforehand which checks bind.
  if (input.turn > 0 || pickAgent(recorder.state, run.readSettings(), step, { machine }).agent.tool === 'builtin')
    await awaitRehearsal(run, signal);
  const plan = await run.plans.readAt(input.base);
  const { state } = recorder;
  const settings = run.readSettings();
  const due = findDue(state, settings, { plan, commit: input.base, key });
  if (due?.progress.next !== step) return;
  const { task } = due;
  const { agent, notBefore } = pickAgent(state, settings, step, { task, machine });
  if (notBefore || signal.aborted || run.stop.isRunStopping || !isWithinLimits(state, settings, step)) return;

  const record = getRecord(state, key);
  const { attempt } = due.progress;
  const from = await makeStartingPoint(run, state, due, input.base);
  if (!from) return;
  const { base, files } = from;
  const job = backend.nameJob(record.turn + 1);
  const log = join('logs', key, `${job}-${step}.log`);
  const lane = lanes.take(files);
  let spec: JobSpec | undefined;
  try {
    if (!(await readyLane(run, lane, { files, head: base, log: join('logs', key, `${job}-setup.log`) }, signal)))
      return;
    const goesOnFrom = step === 'implement' ? record.work : undefined;
    await restoreIgnoredFiles(lane, goesOnFrom && uncommittedFolder(stored, key, goesOnFrom));
    const folder = stored.jobPath(key, job);
    await rm(folder, { recursive: true, force: true });
    const notes = privateFolder(join(folder, 'notes'));
    const assignment = { ...from, step, plan, task, record, lane, notes };
    const makeJob = await prepareJob(run, agent, assignment, attempt);
    if (!(await chooseSandboxBackend(settings.sandbox))) await rememberCheckout(run, key, job);
    // The slice is worked out and recorded in one go, so that two agents are never promised the same money.
    const share = nextBudgetSlice(recorder.state, settings);
    recorder.record({
      type: 'agent-started',
      task: key,
      job,
      step,
      share,
      attempt,
      tool: agent.tool,
      model: agent.model,
      machine,
      lane: lane.number,
      log,
      wording: task.wording,
      ...from,
    });
    spec = { ...makeJob(share), folder, log: stored.path(log) };
  } finally {
    if (!spec) lanes.release(lane);
  }
  await backend.push();
  const launched = spec;
  const current = getRecord(recorder.state, key);
  const start = current.job === job ? getRunningAgent(current) : undefined;
  // In a fleet, another machine's start may have come first in the journal.
  if (!start) lanes.release(lane);
  else
    await awaitAndRecord(run, { key, job, start }, () =>
      runJob<AgentReport>(launched, signal).finally(() => reportRefusal(run, launched)),
    );
}

function isWithinLimits(state: RunState, settings: Settings, step: AgentStep): boolean {
  const { budgetSpent, iterationsLeft = Infinity } = computeLimits(state, settings);
  return !state.halt && !state.paused && !budgetSpent && (iterationsLeft > 0 || step === 'second-opinion');
}

/** The lane stays taken until its files are saved, whatever goes wrong before that. */
async function awaitAndRecord(
  run: AgentNeeds,
  agent: { key: string; job: string; start: AgentStart },
  finish: (folder: string) => Promise<JobResult<AgentReport>>,
): Promise<void> {
  const lane = run.lanes.get(agent.start.lane);
  const folder = run.stored.jobPath(agent.key, agent.job);
  const result = await stopWhenUnwanted(run, agent, folder, finish(folder));
  await run.tipLock.runExclusive(() => inspectCheckout(run));
  await recordAgentResult(run, { ...agent, lane, result });
  run.lanes.release(lane);
  await rm(folder, { recursive: true, force: true });
}

async function readyLane(
  run: LaneCommandNeeds,
  lane: Lane,
  preparation: Preparation,
  signal: AbortSignal,
): Promise<boolean> {
  const failure = await prepareLane(run, lane, preparation, signal);
  // Where work that has not landed broke the set-up, an agent can mend it.
  if (!failure || preparation.files !== (run.recorder.state.tip ?? run.stored.manifest.base)) return true;
  const advice = `Its output is in ${run.stored.path(preparation.log)}. Mend it, or name another as \`setup\` in .ralph.toml.`;
  run.recorder.record({ type: 'halted', message: `${failure.message} ${advice}` });
  return false;
}
