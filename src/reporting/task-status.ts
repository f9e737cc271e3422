import type { Settings } from '../lib/config/schema.js';
import type { AttemptFailure, TaskOutline } from '../run/event-parts.js';
import { assessTasks, getRecordedPlan, listGuessedNeeds } from '../run/next-step.js';
import { getRecord, type RunState } from '../run/run-state.js';
import { getCandidate, getRunningAgent, type TaskState } from '../run/task-state.js';
import { toCost, type Cost } from './format.js';

export type TaskStatusName =
  | 'pending'
  | 'running'
  | 'checking'
  | 'queued'
  | 'interrupted'
  | 'done'
  | 'failed'
  | 'waiting'
  | 'skipped'
  | 'blocked'
  | 'optional';

export interface TaskStatus extends Cost {
  id: string;
  /** Unique, where ids may repeat. */
  key: string;
  title: string;
  status: TaskStatusName;
  /** Counts one that is under way. */
  attempts: number;
  /** It landed, and no check could have refused it. */
  unchecked: boolean;
  /** A sentence for each check that it landed without simply passing. */
  weakerChecks?: string[];
  commit?: string;
  /** Where its work is kept until it lands. */
  ref?: string;
  failure?: AttemptFailure;
  question?: string;
  /** A person did it, and `done` ticked it. */
  byHand?: boolean;
  /** Why `redo` opened it again, and the commit that it had landed as. */
  redo?: { reason: string; commit?: string };
  /** The id of the failed, waiting, skipped or optional task that holds it up. */
  blockedBy?: string;
  /** The ids of the tasks that it is guessed to need, in a plan that declares no order. */
  guessedNeeds?: string[];
}

/** A task's status as people read it. */
export const statusWord = ({ status, unchecked }: TaskStatus): string => (unchecked ? 'unchecked' : status);

export function listTaskStatuses(state: RunState, settings: Settings, isLive: boolean): TaskStatus[] {
  const { tasks } = state;
  const { blockedBy } = assessTasks(state, settings, getRecordedPlan(state));
  return Array.from(tasks.values(), (task): TaskStatus => {
    const record = getRecord(state, task.key);
    const status = nameStatus(task, record.state, isLive);
    // A candidate's check is called off, with no event, when the work under it fails.
    const mayBeBlocked = status === 'pending' || status === 'queued' || getCandidate(record)?.status === 'checking';
    const blocker = mayBeBlocked ? blockedBy.get(task.key) : undefined;
    const landed = record.state.kind === 'landed' ? record.state : undefined;
    const isAsking = record.state.kind === 'waiting' && record.state.for !== 'person';
    return {
      id: task.id,
      key: task.key,
      title: task.title,
      status: blocker ? 'blocked' : status,
      attempts: record.attempts + Number(getRunningAgent(record)?.step === 'implement'),
      ...toCost(record.spent),
      unchecked: task.done && Boolean(landed?.unchecked),
      ...(task.done
        ? { commit: landed?.commit ?? record.redo?.commit, weakerChecks: landed?.weakerChecks }
        : {
            ref: record.work?.ref || undefined,
            failure: record.lastFailure,
            blockedBy: blocker && tasks.get(blocker)?.id,
          }),
      question: !task.done && isAsking ? record.question : undefined,
      byHand: (task.done && record.isByHand) || undefined,
      redo: record.state.kind === 'skipped' ? undefined : record.redo,
      guessedNeeds: listGuessedNeeds(state, task)?.flatMap((key) => tasks.get(key)?.id ?? []),
    };
  });
}

function nameStatus(task: TaskOutline, state: TaskState, isLive: boolean): TaskStatusName {
  if (task.done) return 'done';
  switch (state.kind) {
    case 'open':
      return task.leftOut ? 'optional' : 'pending';
    case 'running':
      return isLive ? 'running' : 'interrupted';
    case 'finished':
      return 'queued';
    case 'queued':
      if (state.candidate.status === 'checking') return isLive ? 'checking' : 'interrupted';
      return state.candidate.status === 'awaits-approval' ? 'waiting' : 'queued';
    case 'landed':
      return 'done';
    default:
      return state.kind;
  }
}
