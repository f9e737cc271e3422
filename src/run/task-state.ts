// What a run knows about one task, and the questions that the loop and the views ask of it.
import type { SelfReport, Usage } from '../agents/types.js';
import type { AgentStart, AttemptFailure, CheckResult, ReviewFlag, Work } from './event-parts.js';

/** An agent has finished. `flags` are the reasons for a second opinion that nobody has cleared yet. */
export interface FinishedWork {
  report: SelfReport;
  flags: ReviewFlag[];
}

/** A task's work as a commit on `parent`, on its way through the queue. */
export type Candidate = { parent: string } & (
  | { status: 'refused'; failure: AttemptFailure }
  | { status: 'unchecked' | 'checking'; commit: string }
  | { status: 'failed'; commit: string; results: CheckResult[]; failure: AttemptFailure }
  | { status: 'passed' | 'awaits-approval'; commit: string; results: CheckResult[] }
);

export type ActiveState =
  /** It needs an agent. With `awaits`, its last failure is charged only if that work of other tasks lands. */
  | { kind: 'open'; awaits?: string[] }
  /** A reviewer runs while the work that it reviews stays `finished`. */
  | { kind: 'running'; agent: AgentStart & { at: number }; finished?: FinishedWork; mustRestart?: boolean }
  | { kind: 'finished'; finished: FinishedWork }
  | { kind: 'queued'; finished: FinishedWork; candidate: Candidate }
  | { kind: 'waiting'; for: 'answer' | 'approach' | 'person' }
  | { kind: 'failed' }
  | { kind: 'landed'; finished?: FinishedWork; commit: string; unchecked: boolean; weakerChecks?: string[] };

/** A user may skip a task in any state. What was under way then still runs to its end, in `was`. */
export type TaskState = ActiveState | { kind: 'skipped'; was: ActiveState };

export interface Spending extends Usage {
  /** Some process reported no cost, so `costUsd` is a lower bound. */
  partial?: boolean;
  unpricedTokens?: number;
}

/** A task's state, and what its attempts have left behind. */
export type TaskRecord = Readonly<{
  key: string;
  state: TaskState;
  /** Its latest agent process, and how many of them have ended. */
  job?: string;
  turn: number;
  /** Attempts that ran to their end, and how many of them count against the limit. */
  attempts: number;
  failures: number;
  /** Unlike `failures`, this goes on counting after a retry. */
  totalFailures: number;
  /** Both count since the last process that ran to its end. */
  interruptions: number;
  crashes: number;
  replans: number;
  spent: Spending;
  question?: string;
  approach?: { text: string; approved?: boolean; reasons?: string };
  work?: Work;
  /** What each attempt that built `work` said of it, in order. */
  reports: readonly SelfReport[];
  /** The user accepted this commit for this wording of the task, and nothing else. */
  approval?: { commit: string; wording: string };
  lastFailure?: AttemptFailure;
  /** The user opened it again after it was done, in `commit` if this run landed it. */
  redo?: { reason: string; commit?: string };
  /** The user says that they did it, so a failed check goes back to them and not to an agent. */
  isByHand?: boolean;
  /** The earlier tasks that it has turned out to need, and whether it may no longer start before its turn. */
  learnedNeeds?: readonly string[];
  awaitsTurn?: boolean;
  /** The work that failed at the head of the queue, and was given a second try behind other tasks. */
  deferredWork?: string;
}>;

export const blankRecord = (key: string): TaskRecord => ({
  key,
  state: { kind: 'open' },
  turn: 0,
  attempts: 0,
  failures: 0,
  totalFailures: 0,
  interruptions: 0,
  crashes: 0,
  replans: 0,
  spent: {},
  reports: [],
});

export const getActiveState = ({ state }: TaskRecord): ActiveState => (state.kind === 'skipped' ? state.was : state);

export function getRunningAgent(record: TaskRecord): (AgentStart & { at: number }) | undefined {
  const state = getActiveState(record);
  return state.kind === 'running' ? state.agent : undefined;
}

export function getFinishedWork(record: TaskRecord): FinishedWork | undefined {
  const state = getActiveState(record);
  return 'finished' in state ? state.finished : undefined;
}

/** With `commit`, only if that is still the task's candidate. */
export function getCandidate(record: TaskRecord, commit?: string): Candidate | undefined {
  const state = getActiveState(record);
  if (state.kind !== 'queued') return undefined;
  const { candidate } = state;
  return !commit || (candidate.status !== 'refused' && candidate.commit === commit) ? candidate : undefined;
}

export function listCheckResults(record: TaskRecord): CheckResult[] {
  const candidate = getCandidate(record);
  return candidate && 'results' in candidate ? candidate.results : [];
}

export const getLandedCommit = ({ state }: TaskRecord): string | undefined =>
  state.kind === 'landed' ? state.commit : undefined;

/** No agent is started for it until a person acts. */
export const isOnHold = ({ state }: TaskRecord): boolean => ['failed', 'waiting', 'skipped'].includes(state.kind);

/** The plan has it ticked, but the run counts it as open. */
export const isBeingRedone = ({ redo, state }: TaskRecord): boolean =>
  redo !== undefined && state.kind !== 'landed' && state.kind !== 'skipped';

/** Its work has failed, and waits to be tried again behind other tasks. */
export const awaitsSecondTry = ({ state, work, deferredWork }: TaskRecord): boolean =>
  state.kind === 'finished' && deferredWork !== undefined && deferredWork === work?.commit;

export const isApproved = ({ approval, work }: TaskRecord, wording: string | undefined): boolean =>
  approval !== undefined && approval.commit === work?.commit && approval.wording === wording;

/** Work that was done for another wording must not tick this one, unless the user says so. */
export const fitsWording = (record: TaskRecord, wording: string | undefined): boolean =>
  record.work?.wording === wording || isApproved(record, wording);

export function addSpending(spent: Spending, { tokens, costUsd }: Usage): Spending {
  const counted = tokens === undefined ? spent : { ...spent, tokens: (spent.tokens ?? 0) + tokens };
  return costUsd === undefined
    ? { ...counted, partial: true, unpricedTokens: (spent.unpricedTokens ?? 0) + (tokens ?? 0) }
    : { ...counted, costUsd: (spent.costUsd ?? 0) + costUsd };
}
