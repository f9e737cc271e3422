import type { Statement, Usage } from '../agents/types.js';
import type { AgentStart, CheckResult, Doubt, Failure, Guidance, TaskFact, Work } from './events.js';

export interface Candidate {
  parent: string;
  /** Undefined when a hook refused it. */
  commit?: string;
  results?: CheckResult[];
  passed?: boolean;
  failure?: Failure;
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
  finished?: { statement: Statement; doubts: Doubt[] };
  approvedWork?: string;
  candidate?: Candidate;
  lastFailure?: Failure;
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
const turnOf = (job: string): number => parseInt(job);

/** A machine that was cut off reports late, about a process that another has replaced. */
export function isStale(
  { job, turn, running, finished }: TaskRecord,
  fact: TaskFact & { job: string; at: number },
): boolean {
  if (fact.type === 'agent-started') return turnOf(fact.job) <= turn || fact.at < (running?.at ?? 0);
  return fact.job !== job || (fact.type === 'stacked' && !finished);
}

export function applyFact(record: TaskRecord, fact: TaskFact & { job: string; at: number }): void {
  switch (fact.type) {
    case 'agent-started':
      record.job = fact.job;
      record.running = fact;
      record.awaits = undefined;
      if (fact.step === 'implement') record.finished = record.candidate = undefined;
      break;
    case 'agent-ended':
      endAgent(record, fact);
      break;
    case 'attempt-finished':
      record.finished = { statement: fact.statement, doubts: fact.doubts };
      break;
    case 'attempt-failed':
      record.finished = record.candidate = undefined;
      record.lastFailure = fact.failure;
      record.awaits = fact.awaits;
      if (fact.charged) record.failures++;
      if (fact.final) record.rest ??= 'failed';
      break;
    case 'asked':
      record.question = fact.question;
      record.rest ??= 'waiting';
      break;
    case 'approach-written':
      record.approach = { text: fact.text };
      break;
    case 'approach-judged':
      record.approach = { text: record.approach?.text ?? '', approved: fact.approved, reasons: fact.reasons };
      if (!fact.approved) record.replans++;
      if (fact.final) record.rest ??= 'waiting';
      break;
    case 'opinion-given':
      if (record.finished) record.finished.doubts = [];
      break;
    case 'stacked':
      record.candidate = { parent: fact.parent, commit: fact.commit };
      break;
    case 'hook-refused':
      record.candidate = { parent: fact.parent, failure: fact.failure };
      break;
    case 'checked':
      if (record.candidate?.commit !== fact.commit) break;
      Object.assign(record.candidate, { results: fact.results, failure: fact.failure, passed: !fact.failure });
      break;
    case 'approval-wanted':
      if (record.candidate?.commit === fact.commit) record.candidate.awaitsApproval = true;
      break;
    case 'landed':
      record.landed = { commit: fact.commit, unchecked: fact.unchecked };
      break;
    case 'check-started':
      break;
  }
}

function endAgent(record: TaskRecord, fact: Extract<TaskFact, { type: 'agent-ended' }> & { job: string }): void {
  if (!fact.interrupted && record.running?.step === 'implement') record.attempts++;
  record.interruptions = fact.interrupted ? record.interruptions + 1 : 0;
  record.crashes = fact.interrupted ? record.crashes + Number(fact.interrupted === 'crash') : 0;
  record.work = fact.work ?? record.work;
  record.running = undefined;
  record.turn = turnOf(fact.job);
  if (fact.interrupted === 'lost') record.job = undefined;
}

export function applyGuidance(record: TaskRecord, type: Guidance['type']): void {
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
