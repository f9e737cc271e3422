// Where tasks stand, worked out from the plan and the run's state.
import { chooseAgent } from '../agents/choose.js';
import type { AgentChoice } from '../agents/types.js';
import type { Settings } from '../lib/config/schema.js';
import type { AgentStep, TaskProgress, TaskStep } from '../contract.js';
import { readyTasks } from '../plan/order.js';
import type { Plan, Task } from '../plan/types.js';
import type { RunState, RunView } from './run-state.js';
import type { TaskRecord } from './task-state.js';

export function orderOptions(settings: Settings): Parameters<typeof readyTasks>[2] {
  const { keep_going: keepGoing, independent, optional_tasks: optionalTasks, parallel } = settings;
  return { keepGoing, independent, optionalTasks, parallel };
}

export function tasksReady(
  run: RunView,
  plan: Plan,
  queued: string[],
  busy: string[],
): { task: Task; needs: string[] }[] {
  const progress = {
    queued: new Set(queued),
    busy: new Set(busy),
    stuck: new Set<string>(),
    skipped: new Set<string>(),
  };
  for (const { key, rest } of run.state.records.values())
    if (rest) progress[rest === 'skipped' ? 'skipped' : 'stuck'].add(key);
  return readyTasks(plan, progress, orderOptions(run.settings));
}

/** `queued` are tasks that are ahead of it in the queue. */
export function computeProgress(
  state: RunState,
  settings: Settings,
  task: Pick<Task, 'key'> & Partial<Task>,
  queued: string[],
): TaskProgress {
  const record = state.record(task.key);
  const next = nextStep();
  const isSameAttempt = !record.running && (next === 'queue' || next === 'second-opinion');
  return {
    next,
    turn: record.turn,
    attempt: record.running?.attempt ?? Math.max(1, record.attempts + (isSameAttempt ? 0 : 1)),
  };

  function nextStep(): TaskStep | undefined {
    if (record.running) return record.running.step;
    if (record.rest) return undefined;
    const isAsAsked = record.work?.wording === task.wording || record.approvedWork === record.work?.commit;
    if (record.finished && isAsAsked && hasWhatItNeeds(state, record, queued))
      return record.finished.doubts.length ? 'second-opinion' : 'queue';
    const needsApproach = task.ambiguous || settings.review.includes('plan');
    if (!needsApproach || record.approach?.approved) return 'implement';
    return record.approach && record.approach.approved === undefined ? 'approach-review' : 'approach';
  }
}

/** Work that was built on another task never lands without it. If that task is given up, it goes back to its agent. */
const hasWhatItNeeds = (state: RunState, { work }: TaskRecord, queued: string[]): boolean =>
  (work?.needs ?? []).every((need) => state.tasks.get(need)?.done !== false || queued.includes(need));

/** The candidates that `commit` is or sits on and that have not landed, nearest first. */
export function listCandidatesUnder(state: RunState, commit: string): { task: string; work?: string }[] {
  const under = [];
  for (let at = commit, candidate; (candidate = state.commits.get(at)); at = candidate.parent) {
    if (state.record(candidate.task).landed?.commit === at) break;
    under.push(candidate);
  }
  return under;
}

/** Who does a step: the first choice that is not at a usage limit, or else the one that is free soonest. */
export function pickAgent(
  state: RunState,
  settings: Settings,
  step: AgentStep,
): { agent: AgentChoice; notBefore?: number } {
  const choices = [firstChoice(settings, step), ...(settings.fallback ? [{ tool: settings.fallback }] : [])];
  const options = choices.map((agent) => {
    const until = state.cooldowns.get(agent.tool)?.until ?? 0;
    return { agent, notBefore: until > Date.now() ? until : undefined };
  });
  return options.reduce((best, other) => ((other.notBefore ?? 0) < (best.notBefore ?? 0) ? other : best));
}

export function firstChoice(settings: Settings, step: AgentStep): AgentChoice {
  const { reviewer_cmd: command, reviewer_tool: tool, reviewer_model: model } = settings;
  if (step === 'implement' || step === 'approach') return chooseAgent(settings);
  if (command) return { tool: 'command', command };
  return tool ? { tool, model } : chooseAgent({ ...settings, model: model ?? settings.model });
}
