// How events change one task. Every function here is pure.
import type { SelfReport } from '../agents/types.js';
import type { Work } from './event-parts.js';
import type { EventOfType, TaskEvent, UserCommand } from './events.js';
import {
  getActiveState,
  getFinishedWork,
  getRunningAgent,
  type ActiveState,
  type Candidate,
  type TaskRecord,
} from './task-state.js';

const OPEN: ActiveState = { kind: 'open' };
const FOR_PERSON: ActiveState = { kind: 'waiting', for: 'person' };
const USER_REPORT: SelfReport = { outcome: 'finished', summary: 'Approved by the user.', learnings: [], patterns: [] };

/** A job's name begins with the turn that it ends. */
export const parseTurn = (job: string): number => parseInt(job);

/** A machine that was cut off reports late, about a process that another has replaced. Of two starts, the first holds. */
export function isStale(record: TaskRecord, event: TaskEvent): boolean {
  if (event.type === 'agent-started')
    return parseTurn(event.job) <= record.turn || getRunningAgent(record) !== undefined;
  return event.job !== (record.job ?? '') || (event.type === 'stacked' && !getFinishedWork(record));
}

export function reduceTask(record: TaskRecord, event: TaskEvent): TaskRecord {
  return withState({ ...record, ...changedDetails(record, event) }, nextState(getActiveState(record), event));
}

/** A skipped task stays skipped, unless it had landed already. */
function withState(record: TaskRecord, state: ActiveState): TaskRecord {
  const staysSkipped = record.state.kind === 'skipped' && state.kind !== 'landed';
  return { ...record, state: staysSkipped ? { kind: 'skipped', was: state } : state };
}

function nextState(state: ActiveState, event: TaskEvent): ActiveState {
  if (state.kind === 'landed') return state;
  const finished = 'finished' in state ? state.finished : undefined;
  const queue = (candidate: Candidate): ActiveState => (finished ? { kind: 'queued', finished, candidate } : state);
  switch (event.type) {
    case 'agent-started':
      return { kind: 'running', agent: event, finished: event.step === 'implement' ? undefined : finished };
    case 'agent-ended':
      return finished ? { kind: 'finished', finished } : OPEN;
    case 'attempt-finished':
      return { kind: 'finished', finished: { report: event.statement, flags: event.doubts } };
    case 'attempt-failed':
      return event.final ? { kind: 'failed' } : { kind: 'open', awaits: event.awaits };
    case 'stuck':
      return FOR_PERSON;
    case 'deferred':
      return event.cause === 'refused' && finished ? { kind: 'finished', finished } : state;
    case 'asked':
      return { kind: 'waiting', for: 'answer' };
    case 'approach-written':
      return state;
    case 'approach-judged':
      return event.final ? { kind: 'waiting', for: 'approach' } : state;
    case 'opinion-given':
      return finished ? { kind: 'finished', finished: { ...finished, flags: [] } } : state;
    case 'stacked':
      return queue({ status: 'unchecked', parent: event.parent, commit: event.commit });
    case 'hook-refused':
      return queue({ status: 'refused', parent: event.parent, failure: event.failure });
    case 'check-started':
    case 'checked':
    case 'approval-wanted':
      return state.kind === 'queued' ? queue(nextCandidate(state.candidate, event)) : state;
    case 'landed':
      return {
        kind: 'landed',
        finished,
        commit: event.commit,
        unchecked: event.unchecked,
        weakerChecks: event.weakerChecks,
      };
  }
}

function nextCandidate(
  candidate: Candidate,
  event: EventOfType<'check-started' | 'checked' | 'approval-wanted'>,
): Candidate {
  if (candidate.status === 'refused' || candidate.commit !== event.commit) return candidate;
  const { parent, commit } = candidate;
  if (event.type === 'check-started') return { status: 'checking', parent, commit };
  if (event.type === 'approval-wanted')
    return candidate.status === 'passed' ? { ...candidate, status: 'awaits-approval' } : candidate;
  const { results, failure } = event;
  return failure
    ? { status: 'failed', parent, commit, results, failure }
    : { status: 'passed', parent, commit, results };
}

function changedDetails(record: TaskRecord, event: TaskEvent): Partial<TaskRecord> {
  switch (event.type) {
    case 'agent-started':
      return { job: event.job, isByHand: undefined };
    case 'agent-ended': {
      const { interrupted } = event;
      return {
        job: interrupted === 'lost' ? undefined : record.job,
        turn: parseTurn(event.job),
        attempts: record.attempts + Number(!interrupted && getRunningAgent(record)?.step === 'implement'),
        interruptions: interrupted ? record.interruptions + 1 : 0,
        crashes: interrupted ? record.crashes + Number(interrupted === 'crash') : 0,
        ...(event.work && { work: event.work, approval: undefined }),
      };
    }
    case 'attempt-finished':
      return { reports: [...record.reports, event.statement] };
    case 'attempt-failed':
      return {
        lastFailure: event.failure,
        failures: record.failures + Number(event.charged),
        totalFailures: record.totalFailures + Number(event.charged),
        reports: record.reports.concat(event.statement ?? []),
        ...(event.wasEarly && { awaitsTurn: true }),
      };
    case 'deferred':
      return {
        learnedNeeds: [...new Set([...(record.learnedNeeds ?? []), ...event.tasks])],
        reports: record.reports.concat(event.statement ?? []),
        ...(event.cause === 'needs' && { attempts: record.attempts - 1 }),
        ...(event.cause === 'refused' && { deferredWork: record.work?.commit }),
        ...(event.cause === 'conflict' && { awaitsTurn: true }),
      };
    case 'stuck':
      return { lastFailure: event.failure };
    case 'asked':
      return { question: event.question };
    case 'approach-written':
      return { approach: { text: event.text } };
    case 'approach-judged': {
      const { approved, reasons } = event;
      return {
        approach: { text: record.approach?.text ?? '', approved, reasons },
        replans: record.replans + Number(!approved),
      };
    }
    default:
      return {};
  }
}

/** `wording` is the task's as the user sees it now. */
export function applyTaskCommand(record: TaskRecord, command: UserCommand['type'], wording = ''): TaskRecord {
  if (record.state.kind === 'landed') return record;
  if (command === 'skipped') return { ...record, state: { kind: 'skipped', was: getActiveState(record) } };
  if (command === 'approved') return approve(record, wording);
  return command === 'retried' ? reopen(record) : record;
}

/** Guidance answers a question. A task that waits for a person goes on only if the guidance is for it alone. */
export function applyGuidance(record: TaskRecord, { task, restart }: EventOfType<'steered'>): TaskRecord {
  const { state } = record;
  if (state.kind === 'running' && restart) return { ...record, state: { ...state, mustRestart: true } };
  return state.kind === 'waiting' && (task || state.for !== 'person') ? reopen(record) : record;
}

export const waitForPerson = (record: TaskRecord): TaskRecord =>
  record.state.kind === 'open' ? { ...record, state: FOR_PERSON } : record;

/** Sends work that no agent made straight to the queue. */
export const finishWithoutAgent = (record: TaskRecord, work: Work, summary: string): TaskRecord => ({
  ...beginAgain(record),
  job: record.job ?? '',
  work,
  state: { kind: 'finished', finished: { report: { ...USER_REPORT, summary }, flags: [] } },
});

/** Like `reopen`, but the next attempt starts from nothing that earlier ones left. */
export const beginAgain = (record: TaskRecord): TaskRecord =>
  reopen({ ...record, work: undefined, reports: [], lastFailure: undefined, approach: undefined, question: undefined });

/** Gives a task its attempts anew. Its files stay, and the next attempt starts from them. */
export function reopen(record: TaskRecord): TaskRecord {
  const state = getActiveState(record);
  return { ...record, state: state.kind === 'running' ? state : OPEN, failures: 0, replans: 0, approval: undefined };
}

function approve(record: TaskRecord, wording: string): TaskRecord {
  const { approach, work } = record;
  const state = getActiveState(record);
  if (state.kind === 'running') return { ...record, state };
  if (approach && !approach.approved) return { ...record, state: OPEN, approach: { ...approach, approved: true } };
  if (!work) return { ...record, state: OPEN };

  const approval = { commit: work.commit, wording };
  const finished = { report: getFinishedWork(record)?.report ?? USER_REPORT, flags: [] };
  if (state.kind !== 'queued') return { ...record, approval, state: { kind: 'finished', finished } };
  const { candidate } = state;
  const released: Candidate = candidate.status === 'awaits-approval' ? { ...candidate, status: 'passed' } : candidate;
  return { ...record, approval, state: { kind: 'queued', finished, candidate: released } };
}

/** For a new worker, whose checks may be others. */
export function forgetVerdict(record: TaskRecord): TaskRecord {
  const state = getActiveState(record);
  if (state.kind !== 'queued' || state.candidate.status === 'refused') return record;
  const { parent, commit } = state.candidate;
  return withState(record, { ...state, candidate: { status: 'unchecked', parent, commit } });
}

/** For a task that landed on a tip which the branch has left behind. */
export function requeue(record: TaskRecord): TaskRecord {
  const finished = getFinishedWork(record);
  return withState(record, finished ? { kind: 'finished', finished } : OPEN);
}

/** For a task that the plan shows as open. One that had landed was unticked by the user, and begins again. */
export function followPlan(record: TaskRecord, isReworded: boolean): TaskRecord {
  const { kind } = record.state;
  if (kind === 'landed') return beginAgain({ ...record, redo: undefined });
  if (!isReworded) return record;
  const reworded = { ...record, approach: undefined, learnedNeeds: undefined };
  return kind === 'failed' || kind === 'waiting' ? reopen(reworded) : reworded;
}
