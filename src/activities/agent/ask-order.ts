// Asks an agent, read-only, which tasks of a chain need which. Like any agent it outlives the worker, and is joined here.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { orderQuestion, readOrderAnswer } from '../../agents/order-question.js';
import type { AgentReport } from '../../agents/types.js';
import type { Settings } from '../../lib/config/schema.js';
import { privateFolder } from '../../lib/files.js';
import { awaitJob, runJob } from '../../lib/process/job.js';
import type { JobResult, JobSpec } from '../../lib/process/types.js';
import { oneLine } from '../../lib/text.js';
import { outline } from '../../plan/order.js';
import { computeLimits, nextBudgetSlice } from '../../run/budget.js';
import type { OrderQuestion } from '../../run/event-parts.js';
import type { EventBody } from '../../run/events.js';
import { isOrderUnknown, orderOptions } from '../../run/next-step.js';
import { pickAgent } from '../../run/pick-agent.js';
import type { RunState } from '../../run/run-state.js';
import { blankRecord } from '../../run/task-state.js';
import { openLane } from '../../workspace/lanes/prepare.js';
import type { Needs } from '../services.js';
import { resultFilePath } from './assignment.js';
import { classifyInterruption } from './backoff.js';
import { classifyProcessFailure } from './classify-failure.js';
import { describeJob, type JobNeeds } from './job-spec.js';

export type OrderNeeds = JobNeeds & Needs<'recorder' | 'backend' | 'plans' | 'lanes' | 'singleFlight' | 'stop'>;

/** After this many questions in a row were cut short, the plan stays a chain. */
const INTERRUPTIONS_ALLOWED = 2;
const TASKS_SHOWN = 60;
/** No task's key begins with a slash or a dot. */
export const ORDER_SUBJECT = '/order';
const LOGS = join('logs', '.order');

const jobFolder = ({ stored }: OrderNeeds, name: string): string => stored.path('jobs', `.order.${name}`);

export function isOrderQuestionDue(state: RunState, settings: Settings): boolean {
  const { budgetSpent, iterationsLeft = Infinity } = computeLimits(state, settings);
  const canStart = !state.halt && !state.paused && !budgetSpent && iterationsLeft > 1;
  return canStart && isOrderUnknown(state, settings) && !pickAgent(state, settings, 'approach').notBefore;
}

/** Does nothing unless the journal calls for the question, so that no message can make it be asked. */
export function askOrder(run: OrderNeeds, signal: AbortSignal): Promise<void> {
  const question = run.recorder.state.orderQuestion;
  if (!question) return run.singleFlight.run(ORDER_SUBJECT, () => startQuestion(run, signal));
  return rejoinOrderQuestion(run, signal);
}

/** For a question whose machine does not answer. */
export function giveUpOrderQuestion(run: OrderNeeds, machine: string): void {
  const question = run.recorder.state.orderQuestion;
  if (question?.machine === machine) recordAnswer(run, question, { end: 'lost', elapsedMs: 0, tail: '' });
}

/** Waits for a question that was asked on this machine. */
export function rejoinOrderQuestion(run: OrderNeeds, signal: AbortSignal): Promise<void> {
  return run.singleFlight.run(ORDER_SUBJECT, async () => {
    const question = run.recorder.state.orderQuestion;
    if (question?.machine === run.backend.machine)
      await closeQuestion(run, question, await awaitJob(jobFolder(run, question.name), signal));
  });
}

async function startQuestion(run: OrderNeeds, signal: AbortSignal): Promise<void> {
  const { stored, recorder, backend, lanes } = run;
  const { state } = recorder;
  const settings = run.readSettings();
  if (signal.aborted || run.stop.isRunStopping || !isOrderQuestionDue(state, settings)) return;
  const tip = state.tip ?? stored.manifest.base;
  const plan = await run.plans.readAt(tip);
  const { order } = outline(plan, orderOptions(settings));
  const asked = order.filter(({ key, wording }) => state.orderGuesses.get(key)?.wording !== wording);
  if (!asked.length) return;

  const { agent, notBefore } = pickAgent(state, settings, 'approach', { machine: backend.machine });
  if (notBefore) return;
  const name = backend.nameJob(state.orderQuestions.asked + 1);
  const [folder, log] = [jobFolder(run, name), join(LOGS, `${name}.log`)];
  const lane = lanes.take(tip);
  let started: { question: OrderQuestion; spec: JobSpec } | undefined;
  try {
    // It only reads, so it does not wait for an install.
    await openLane(lanes, lane, { files: tip, head: tip });
    await rm(folder, { recursive: true, force: true });
    const notes = privateFolder(join(folder, 'notes'));
    const makeJob = await describeJob(run, agent, {
      role: 'plan',
      name: `order ${name}`,
      lane,
      notes,
      logs: LOGS,
      prompt: orderQuestion(order, plan.context, asked),
      env: { RALPH_TASK_ID: undefined, RALPH_ATTEMPT: '1', RALPH_RESULT: resultFilePath(notes) },
    });
    const share = nextBudgetSlice(recorder.state, settings);
    const isAsked = new Set(asked);
    const tasks = order.map((task) => ({
      key: task.key,
      id: task.id,
      wording: task.wording,
      isAsked: isAsked.has(task),
    }));
    const question = { name, share, tool: agent.tool, machine: backend.machine, lane: lane.number, log, tasks };
    recorder.record({ type: 'order-asked', ...question });
    started = { question, spec: { ...makeJob(share), folder, log: stored.path(log) } };
  } finally {
    if (!started) lanes.release(lane);
  }
  await backend.push();
  await closeQuestion(run, started.question, await runJob(started.spec, signal));
}

async function closeQuestion(run: OrderNeeds, question: OrderQuestion, result: JobResult<AgentReport>): Promise<void> {
  recordAnswer(run, question, result);
  run.lanes.release(run.lanes.get(question.lane));
  await rm(jobFolder(run, question.name), { recursive: true, force: true });
}

function recordAnswer(run: OrderNeeds, question: OrderQuestion, result: JobResult<AgentReport>): void {
  run.recorder.record(...judgeAnswer(run.recorder.state, run.readSettings(), question, result));
}

export function judgeAnswer(
  state: RunState,
  settings: Settings,
  { name, tool, machine, tasks }: OrderQuestion,
  result: JobResult<AgentReport>,
): EventBody[] {
  const { report } = result;
  const answered = { type: 'order-answered', name, usage: report?.usage ?? {} } as const;
  const interruption = classifyInterruption(state, settings, blankRecord(''), { tool, machine }, result);
  const wasStopped = interruption?.cause === 'stop';
  if (interruption && (wasStopped || state.orderQuestions.interrupted < INTERRUPTIONS_ALLOWED)) {
    const message = 'The question of which tasks need which was cut short.';
    return [{ ...answered, guesses: [], wasStopped, message }, ...interruption.events];
  }

  const failure = classifyProcessFailure(result, settings);
  const listed = tasks.map((task) => ({ ...task, title: '', text: '' }));
  const asked = listed.filter(({ isAsked }) => isAsked);
  const texts = failure ? [] : [report?.resultText, report?.finalText];
  const needs = texts.map((text) => readOrderAnswer(text ?? '', listed, asked)).find(Boolean);
  const guesses = asked.map(({ key, wording }) => ({ key, wording, needs: needs?.get(key) }));
  const noAnswer = `The agent did not say which tasks need which, so each waits for all before it. ${failure?.message ?? ''}`;
  return [{ ...answered, guesses, message: needs ? describeOrder(tasks, needs) : oneLine(noAnswer, 400) }];
}

function describeOrder(tasks: OrderQuestion['tasks'], needs: Map<string, string[]>): string {
  const ids = new Map(tasks.map(({ key, id }) => [key, oneLine(id, 40)]));
  const lines = [...needs].slice(0, TASKS_SHOWN).map(([key, needed]) => {
    const named = oneLine(needed.map((need) => ids.get(need)).join(', '), 100);
    return `  ${ids.get(key)} needs ${named || 'no other'}`;
  });
  const rest = needs.size > TASKS_SHOWN ? ['  `ralph-temporal status --json` has the rest.'] : [];
  const heading = "The agent's guess of which tasks need which. They still land in the plan's order.";
  return [heading, ...lines, ...rest].join('\n');
}
