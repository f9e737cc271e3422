// One agent process, from its lane to its record. The process outlives the worker; the next worker joins it here.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { AgentReport } from '../agents/types.js';
import type { AgentOrder, AgentStep, Standing } from '../contract.js';
import { awaitJob, runJob } from '../process/job.js';
import type { JobResult, JobSpec } from '../process/types.js';
import { carry } from '../repo/carry.js';
import type { Lane } from '../repo/lane.js';
import type { AgentStart } from '../run/events.js';
import type { TaskRecord } from '../run/task-record.js';
import { privateFolder } from '../support/files.js';
import { digest } from '../support/text.js';
import { prepareJob } from './agent-job.js';
import { learnBaselines } from './check.js';
import { orIfInterrupted, prepareLane, type Preparation } from './lane-jobs.js';
import { limitsOf, nextShare } from './limits.js';
import type { OpenRun } from './open-run.js';
import { settle } from './settle.js';
import { agentFor, candidatesUnder, standingOf, tasksReady } from './standing.js';

const jobFolder = (run: OpenRun, { key, job = '' }: Pick<TaskRecord, 'key' | 'job'>): string =>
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
      : run.once(order.task, () => orIfInterrupted(undefined, begin(run, step, order, signal))));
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
  const under = candidatesUnder(ledger, order.base);
  const ahead = under.map((candidate) => candidate.task);
  const task = tasksReady(run, plan, ahead, []).find((ready) => ready.task.key === order.task)?.task;
  const standing = task && standingOf(ledger, settings, task, ahead);
  const { agent, notBefore } = agentFor(ledger, settings, step);
  if (!task || standing?.next !== step || notBefore || signal.aborted || !mayStart(run, step)) return;

  if (agent.tool === 'builtin' && step === 'implement') await learnBaselines(run, task.key, signal);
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
    const jobFor = await prepareJob(run, agent, assignment, standing.attempt);
    const share = nextShare(run);
    const builtOn = under.flatMap(({ work }) => work ?? []);
    const start: AgentStart = {
      step,
      share,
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
    spec = { ...jobFor(share), folder, log: run.stored.path(log) };
  } finally {
    if (!spec) run.lanes.release(lane);
  }
  await run.site.push();
  const launched = spec;
  if (record.running) await conclude(run, record, record.running, () => runJob<AgentReport>(launched, signal));
}

/** The workflow has decided this already, but things may have changed since, and its messages can be forged. */
function mayStart(run: OpenRun, step: AgentStep): boolean {
  const { budgetSpent, iterationsLeft = Infinity } = limitsOf(run);
  const { halt, paused } = run.ledger;
  return !halt && !paused && !run.isStopping && !budgetSpent && (iterationsLeft > 0 || step === 'second-opinion');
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
  const { files, conflicts } = await carry(run.repository, work, base);
  return { base, files, conflicts: [...new Set([...work.conflicts, ...work.undecided, ...conflicts])] };
}

async function readyLane(run: OpenRun, lane: Lane, preparation: Preparation, signal: AbortSignal): Promise<boolean> {
  const failure = await prepareLane(run, lane, preparation, signal);
  // Where work that has not landed broke the set-up, an agent can mend it.
  if (!failure || preparation.files !== (run.ledger.tip ?? run.manifest.base)) return true;
  const cure = `Its output is in ${run.stored.path(preparation.log)}. Mend it, or name another as \`setup\` in .ralph.toml.`;
  run.note({ type: 'halted', message: `${failure.message} ${cure}` });
  return false;
}
