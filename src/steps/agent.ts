// One agent process, from its lane to its record. The process outlives the worker; the next worker joins it here.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { commandFor } from '../agents/index.js';
import type { AgentChoice, AgentReport, Role } from '../agents/types.js';
import type { AgentOrder, AgentStep, Standing } from '../contract.js';
import { awaitJob, runJob } from '../process/job.js';
import type { JobResult, JobSpec } from '../process/types.js';
import type { Lane } from '../repo/lane.js';
import type { AgentStart } from '../run/events.js';
import type { TaskRecord } from '../run/task-record.js';
import { privateFolder } from '../support/files.js';
import { digest } from '../support/text.js';
import { environmentIn, Interrupted, prepareLane } from './lane-jobs.js';
import { limitsOf } from './look.js';
import type { OpenRun } from './open-run.js';
import { brief, resultFileIn, type Assignment } from './prompt.js';
import { settle } from './settle.js';
import { agentFor, candidatesUnder, standingOf } from './standing.js';

const ROLES: Record<AgentStep, Role> = {
  implement: 'implement',
  approach: 'plan',
  'approach-review': 'review',
  'second-opinion': 'review',
};

export const jobFolder = (run: OpenRun, { key, job = '' }: Pick<TaskRecord, 'key' | 'job'>): string =>
  run.stored.path('jobs', `${key}.${job}`);

export async function runAgent(
  run: OpenRun,
  step: AgentStep,
  order: AgentOrder,
  signal: AbortSignal,
): Promise<Standing> {
  const { ledger } = run;
  const record = ledger.record(order.task);
  if (order.base !== run.manifest.base && !ledger.commits.has(order.base))
    throw new Error('The base is no commit of this run.');
  if (record.turn === order.turn) {
    await (record.running
      ? rejoinAgent(run, record, signal)
      : run.once(order.task, () => begin(run, step, order, signal)));
  }
  const task = (await run.plans.task(order.base, order.task)) ?? { key: order.task };
  const ahead = candidatesUnder(ledger, order.base).map((candidate) => candidate.task);
  return standingOf(run.ledger, run.settings, task, ahead);
}

export function rejoinAgent(run: OpenRun, record: TaskRecord, signal: AbortSignal): Promise<void> {
  return run.once(record.key, async () => {
    const { running } = record;
    if (!running) return;
    if (running.machine !== run.site.machine) {
      return run.note(
        run.about(record.key)({ type: 'agent-ended', log: running.log, usage: {}, elapsedMs: 0, interrupted: 'lost' }),
      );
    }
    await conclude(run, record, running, (folder) => awaitJob<AgentReport>(folder, signal));
  });
}

async function begin(run: OpenRun, step: AgentStep, order: AgentOrder, signal: AbortSignal): Promise<void> {
  const { ledger, settings } = run;
  const record = ledger.record(order.task);
  const plan = await run.plans.at(order.base);
  const task = plan.tasks.find(({ key, done }) => key === order.task && !done);
  const under = candidatesUnder(ledger, order.base);
  const { agent, notBefore } = agentFor(ledger, settings, step);
  const standing =
    task &&
    standingOf(
      ledger,
      settings,
      task,
      under.map((candidate) => candidate.task),
    );
  if (!task || standing?.next !== step || notBefore) return;
  if (ledger.halt || ledger.paused || run.isStopping || limitsOf(run).budgetSpent) return;

  const { base, files, conflicts } = await startingPoint(run, step, record, order.base);
  const job = `${record.turn + 1}${run.manifest.fleet ? `-${digest(run.site.machine, 4)}` : ''}`;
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
    const briefed = await specFor(run, agent, assignment, standing.attempt);
    const builtOn = under.flatMap(({ work }) => work ?? []);
    const start: AgentStart = {
      step,
      attempt: standing.attempt,
      tool: agent.tool,
      machine: run.site.machine,
      lane: lane.number,
      log,
      base,
      files,
      wording: task.wording,
      needs: order.needs,
      builtOn,
      conflicts,
    };
    run.note({ type: 'agent-started', task: task.key, job, ...start });
    spec = { ...briefed, folder, log: run.stored.path(log) };
  } finally {
    if (!spec) run.lanes.release(lane);
  }
  await run.site.push();
  const launched = spec;
  if (record.running) await conclude(run, record, record.running, () => runJob<AgentReport>(launched, signal));
}

/** The lane stays taken until its files are saved, whatever goes wrong before that. */
async function conclude(
  run: OpenRun,
  record: TaskRecord,
  start: AgentStart,
  finish: (folder: string) => Promise<JobResult<AgentReport>>,
): Promise<void> {
  const { key, job = '' } = record;
  const lane = run.lanes.get(start.lane);
  const folder = jobFolder(run, record);
  lane.markUsed();
  await settle(run, { key, job, start, lane, result: await finish(folder) });
  run.lanes.release(lane);
  await rm(folder, { recursive: true, force: true });
}

/** An implementer goes on from the last attempt's files, and a second opinion sees the work that it is about. */
async function startingPoint(
  run: OpenRun,
  step: AgentStep,
  { work }: TaskRecord,
  base: string,
): Promise<Pick<AgentStart, 'base' | 'files' | 'conflicts'>> {
  if (work && step === 'second-opinion') return { base: work.base, files: work.commit, conflicts: [] };
  if (!work || step !== 'implement') return { base, files: base, conflicts: [] };
  const { files, conflicts } = await run.repository.carry(work, base);
  return { base, files, conflicts: [...new Set([...work.conflicts, ...conflicts])] };
}

async function readyLane(
  run: OpenRun,
  lane: Lane,
  preparation: Parameters<typeof prepareLane>[2],
  signal: AbortSignal,
): Promise<boolean> {
  try {
    const failure = await prepareLane(run, lane, preparation, signal);
    // Where work that has not landed broke the set-up, an agent can mend it.
    if (!failure || preparation.files !== (run.ledger.tip ?? run.manifest.base)) return true;
    run.note({
      type: 'halted',
      message: `${failure.message} Its output is in ${run.stored.path(preparation.log)}. Mend it, or name another as \`setup\` in .ralph.toml.`,
    });
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
  }
  return false;
}

async function specFor(
  run: OpenRun,
  agent: AgentChoice,
  assignment: Assignment,
  attempt: number,
): Promise<Omit<JobSpec, 'folder' | 'log'>> {
  const { settings, ledger, stored } = run;
  const { step, task, record, lane, notes } = assignment;
  const role = ROLES[step];
  const left = (budget: number | undefined, spent = 0): number | undefined =>
    budget && budget > spent ? budget - spent : undefined;
  const { argv, env } = commandFor(agent, {
    role,
    settings,
    model: 'model' in agent ? agent.model : undefined,
    cwd: lane.cwd,
    attemptId: `${stored.id}-${digest(`${task.key} ${step} ${record.turn - record.interruptions}`)}`,
    readable: [notes, privateFolder(stored.path('logs', task.key))],
    budgetUsd: left(settings.budget, ledger.spent.costUsd),
    budgetTokens: left(settings.token_budget, ledger.spent.tokens),
  });
  const told = await brief(run, assignment);
  return {
    argv,
    cwd: lane.cwd,
    env: environmentIn(lane, { ...env, ...told.env, RALPH_ROLE: role, RALPH_ATTEMPT: String(attempt) }),
    input: told.prompt,
    owner: stored.owners.agents,
    // The time limit is the attempt's, however many processes it takes.
    timeoutMs: Math.max(1, settings.timeout - record.interruptedMs),
    idleTimeoutMs: settings.idle_timeout,
    secrets: run.secrets,
    agent: { tool: agent.tool, resultFile: resultFileIn(notes) },
  };
}
