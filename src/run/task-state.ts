import type { SelfReport, Usage } from '../agents/types.js';
import type {
  AgentStart,
  CheckResult,
  ReviewFlag,
  AttemptFailure,
  UserCommand,
  TaskEventBody,
  Work,
} from './events.js';

export interface Candidate {
  parent: string;
  /** Undefined when a hook refused it. */
  commit?: string;
  results?: CheckResult[];
  passed?: boolean;
  failure?: AttemptFailure;
  awaitsApproval?: boolean;
}

export interface Spending extends Usage {
  /** Some process reported no cost, so `costUsd` is a lower bound. */
  partial?: boolean;
  unpricedTokens?: number;
}

/** What a run knows about one task. */
export interface TaskRecord {
  key: string;
  job?: string;
  turn: number;
  running?: AgentStart & { at: number };
  /** Attempts that ran to their end, and how many of them count against the limit. */
  attempts: number;
  failures: number;
  /** Since the last process that ran to its end. */
  interruptions: number;
  crashes: number;
  spent: Spending;
  /** Why no agent is started for it. */
  rest?: 'failed' | 'waiting' | 'skipped';
  question?: string;
  approach?: { text: string; approved?: boolean; reasons?: string };
  replans: number;
  work?: Work;
  /** Set while `work` is finished. `doubts` are those that nobody has cleared yet. */
  finished?: { statement: SelfReport; doubts: ReviewFlag[] };
  approvedWork?: string;
  candidate?: Candidate;
  lastFailure?: AttemptFailure;
  /** Work that the failed attempt was built on, whose fate decides whether it counts. */
  awaits?: string[];
  landed?: { commit: string; unchecked: boolean };
}

export const blankRecord = (key: string): TaskRecord => ({
  key,
  turn: 0,
  attempts: 0,
  failures: 0,
  interruptions: 0,
  crashes: 0,
  replans: 0,
  spent: {},
});

export function addUsage(spent: Spending, { tokens, costUsd }: Usage): void {
  if (tokens !== undefined) spent.tokens = (spent.tokens ?? 0) + tokens;
  if (costUsd === undefined)
    Object.assign(spent, { partial: true, unpricedTokens: (spent.unpricedTokens ?? 0) + (tokens ?? 0) });
  else spent.costUsd = (spent.costUsd ?? 0) + costUsd;
}

/** A job's name begins with the turn that it ends. */
const parseTurn = (job: string): number => parseInt(job);

/** A machine that was cut off reports late, about a process that another has replaced. */
export function isStale(
  { job, turn, running, finished }: TaskRecord,
  event: TaskEventBody & { job: string; at: number },
): boolean {
  if (event.type === 'agent-started') return parseTurn(event.job) <= turn || event.at < (running?.at ?? 0);
  return event.job !== job || (event.type === 'stacked' && !finished);
}

export function applyTaskEvent(record: TaskRecord, event: TaskEventBody & { job: string; at: number }): void {
  switch (event.type) {
    case 'agent-started':
      record.job = event.job;
      record.running = event;
      record.awaits = undefined;
      if (event.step === 'implement') record.finished = record.candidate = undefined;
      break;
    case 'agent-ended':
      endAgent(record, event);
      break;
    case 'attempt-finished':
      record.finished = { statement: event.statement, doubts: event.doubts };
      break;
    case 'attempt-failed':
      record.finished = record.candidate = undefined;
      record.lastFailure = event.failure;
      record.awaits = event.awaits;
      if (event.charged) record.failures++;
      if (event.final) record.rest ??= 'failed';
      break;
    case 'asked':
      record.question = event.question;
      record.rest ??= 'waiting';
      break;
    case 'approach-written':
      record.approach = { text: event.text };
      break;
    case 'approach-judged':
      record.approach = { text: record.approach?.text ?? '', approved: event.approved, reasons: event.reasons };
      if (!event.approved) record.replans++;
      if (event.final) record.rest ??= 'waiting';
      break;
    case 'opinion-given':
      if (record.finished) record.finished.doubts = [];
      break;
    case 'stacked':
      record.candidate = { parent: event.parent, commit: event.commit };
      break;
    case 'hook-refused':
      record.candidate = { parent: event.parent, failure: event.failure };
      break;
    case 'checked':
      if (record.candidate?.commit !== event.commit) break;
      Object.assign(record.candidate, { results: event.results, failure: event.failure, passed: !event.failure });
      break;
    case 'approval-wanted':
      if (record.candidate?.commit === event.commit) record.candidate.awaitsApproval = true;
      break;
    case 'landed':
      record.landed = { commit: event.commit, unchecked: event.unchecked };
      break;
    case 'check-started':
      break;
  }
}

function endAgent(record: TaskRecord, event: Extract<TaskEventBody, { type: 'agent-ended' }> & { job: string }): void {
  if (!event.interrupted && record.running?.step === 'implement') record.attempts++;
  record.interruptions = event.interrupted ? record.interruptions + 1 : 0;
  record.crashes = event.interrupted ? record.crashes + Number(event.interrupted === 'crash') : 0;
  record.work = event.work ?? record.work;
  record.running = undefined;
  record.turn = parseTurn(event.job);
  if (event.interrupted === 'lost') record.job = undefined;
}

export function applyTaskCommand(record: TaskRecord, type: UserCommand['type']): void {
  if (type === 'skipped') record.rest = 'skipped';
  else if (type === 'approved') approve(record);
  else if (type === 'retried' || (type === 'steered' && record.rest === 'waiting')) reopen(record);
}

/** Gives a task its attempts anew. Its files stay, and the next attempt starts from them. */
export function reopen(record: TaskRecord): void {
  record.rest = record.finished = record.candidate = record.awaits = undefined;
  record.failures = record.replans = 0;
}

function approve(record: TaskRecord): void {
  record.rest = record.awaits = undefined;
  if (record.approach && !record.approach.approved) record.approach.approved = true;
  else if (record.work) {
    const statement = { outcome: 'finished' as const, summary: 'Approved by the user.', learnings: [], patterns: [] };
    record.finished = { statement: record.finished?.statement ?? statement, doubts: [] };
    record.approvedWork = record.work.commit;
    if (record.candidate) record.candidate.awaitsApproval = false;
  }
}
