// One agent process, from its lane to its record. The process outlives the worker; the next worker joins it here.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { AgentReport } from '../../agents/types.js';
import type { AgentInput, AgentStep, TaskProgress } from '../../contract.js';
import { awaitJob, runJob } from '../../lib/process/job.js';
import type { JobResult, JobSpec } from '../../lib/process/types.js';
import { rebaseChange } from '../../workspace/git/rebase-change.js';
import type { Lane } from '../../workspace/lanes/lane.js';
import type { AgentStart } from '../../run/events.js';
import type { TaskRecord } from '../../run/task-state.js';
import { privateFolder } from '../../lib/files.js';
import { digest } from '../../lib/text.js';
import { prepareJob } from './job-spec.js';
import { learnBaselines } from '../checks/run-checks.js';
import { orIfInterrupted, prepareLane, type Preparation } from '../lane-commands.js';
import { computeLimits, nextBudgetSlice } from '../../run/budget.js';
import type { RunContext } from '../context.js';
import { recordAgentResult } from './record-result.js';
import { pickAgent, listCandidatesUnder, computeProgress, tasksReady } from '../../run/next-step.js';

const jobFolder = (run: RunContext, { key, job = '' }: Pick<TaskRecord, 'key' | 'job'>): string =>
  run.stored.path('jobs', `${key}.${job}`);

export async function runAgent(
  run: RunContext,
  step: AgentStep,
  input: AgentInput,
  signal: AbortSignal,
): Promise<TaskProgress> {
  const { state } = run;
  const record = state.record(input.task);
  if (input.base !== run.manifest.base && !state.commits.has(input.base))
    throw new Error('The base is no commit of this run.');
  if (record.turn === input.turn) {
    await (record.running
      ? rejoinAgent(run, record, signal)
      : run.singleFlight(input.task, () => orIfInterrupted(undefined, begin(run, step, input, signal))));
  }
  const task = (await run.plans.task(input.base, input.task)) ?? { key: input.task };
  const ahead = listCandidatesUnder(state, input.base).map((candidate) => candidate.task);
  return computeProgress(run.state, run.settings, task, ahead);
}

export function rejoinAgent(run: RunContext, record: TaskRecord, signal: AbortSignal): Promise<void> {
  return run.singleFlight(record.key, async () => {
    const { running } = record;
    if (!running) return;
    if (running.machine !== run.backend.machine) {
      return run.record(
        run.taskEvent(record.key)({
          type: 'agent-ended',
          log: running.log,
          usage: {},
          elapsedMs: 0,
          interrupted: 'lost',
        }),
      );
    }
    await awaitAndRecord(run, record, running, (folder) => awaitJob<AgentReport>(folder, signal));
  });
}

async function begin(run: RunContext, step: AgentStep, input: AgentInput, signal: AbortSignal): Promise<void> {
  const { state, settings } = run;
  const record = state.record(input.task);
  const plan = await run.plans.at(input.base);
  const under = listCandidatesUnder(state, input.base);
  const ahead = under.map((candidate) => candidate.task);
  const task = tasksReady(run, plan, ahead, []).find((ready) => ready.task.key === input.task)?.task;
  const progress = task && computeProgress(state, settings, task, ahead);
  const { agent, notBefore } = pickAgent(state, settings, step);
  if (!task || progress?.next !== step || notBefore || signal.aborted || !mayStart(run, step)) return;

  if (agent.tool === 'builtin' && step === 'implement') await learnBaselines(run, task.key, signal);
  const { base, files, conflicts } = await startingPoint(run, step, record, input.base);
  const job = `${record.turn + 1}${run.manifest.fleet ? `-${digest(run.backend.machine, 4)}` : ''}`;
  const log = join('logs', task.key, `${job}-${step}.log`);
  const lane = run.lanes.take(files);
  let spec: JobSpec | undefined;
  try {
    if (!(await readyLane(run, lane, { files, head: base, log: join('logs', task.key, `${job}-setup.log`) }, signal)))
      return;
    await lane.ignoredWork.beforeAgent();
    const folder = jobFolder(run, { key: task.key, job });
    await rm(folder, { recursive: true, force: true });
    const assignment = { step, plan, task, record, base, conflicts, lane, notes: privateFolder(join(folder, 'notes')) };
    const jobFor = await prepareJob(run, agent, assignment, progress.attempt);
    const share = nextBudgetSlice(run);
    const builtOn = under.flatMap(({ work }) => work ?? []);
    const start: AgentStart = {
      step,
      share,
      attempt: progress.attempt,
      tool: agent.tool,
      machine: run.backend.machine,
      lane: lane.number,
      log,
      base,
      files,
      wording: task.wording,
      needs: input.needs,
      builtOn,
      conflicts,
    };
    run.record({ type: 'agent-started', task: task.key, job, ...start });
    spec = { ...jobFor(share), folder, log: run.stored.path(log) };
  } finally {
    if (!spec) run.lanes.release(lane);
  }
  await run.backend.push();
  const launched = spec;
  if (record.running) await awaitAndRecord(run, record, record.running, () => runJob<AgentReport>(launched, signal));
}

/** The workflow has decided this already, but things may have changed since, and its messages can be forged. */
function mayStart(run: RunContext, step: AgentStep): boolean {
  const { budgetSpent, iterationsLeft = Infinity } = computeLimits(run);
  const { halt, paused } = run.state;
  return !halt && !paused && !run.isStopping && !budgetSpent && (iterationsLeft > 0 || step === 'second-opinion');
}

/** The lane stays taken until its files are saved, whatever goes wrong before that. */
async function awaitAndRecord(
  run: RunContext,
  record: TaskRecord,
  start: AgentStart,
  finish: (folder: string) => Promise<JobResult<AgentReport>>,
): Promise<void> {
  const { key, job = '' } = record;
  const lane = run.lanes.get(start.lane);
  const folder = jobFolder(run, record);
  lane.markUsed();
  await recordAgentResult(run, { key, job, start, lane, result: await finish(folder) });
  run.lanes.release(lane);
  await rm(folder, { recursive: true, force: true });
}

/** An implementer goes on from the last attempt's files, and a second opinion sees the work that it is about. */
async function startingPoint(
  run: RunContext,
  step: AgentStep,
  { work }: TaskRecord,
  base: string,
): Promise<Pick<AgentStart, 'base' | 'files' | 'conflicts'>> {
  if (work && step === 'second-opinion') return { base: work.base, files: work.commit, conflicts: [] };
  if (!work || step !== 'implement') return { base, files: base, conflicts: [] };
  const { files, conflicts } = await rebaseChange(run.repository, work, base);
  return { base, files, conflicts: [...new Set([...work.conflicts, ...work.undecided, ...conflicts])] };
}

async function readyLane(run: RunContext, lane: Lane, preparation: Preparation, signal: AbortSignal): Promise<boolean> {
  const failure = await prepareLane(run, lane, preparation, signal);
  // Where work that has not landed broke the set-up, an agent can mend it.
  if (!failure || preparation.files !== (run.state.tip ?? run.manifest.base)) return true;
  const cure = `Its output is in ${run.stored.path(preparation.log)}. Mend it, or name another as \`setup\` in .ralph.toml.`;
  run.record({ type: 'halted', message: `${failure.message} ${cure}` });
  return false;
}
