// What history says of an activity. It is read from the journal, so a repeated activity gives the same answer.
import { ApplicationFailure } from '@temporalio/activity';
import type {
  AgentInput,
  AgentResult,
  CandidateRef,
  CheckReport,
  CheckVerdict,
  CommitResult,
  Explained,
  OrderResult,
  RehearsalReport,
  TaskProgress,
  WorkFailure,
} from '../contract.js';
import { oneLine } from '../lib/text.js';
import type { EventOfType, RunEvent } from '../run/events.js';
import { parseTurn } from '../run/reduce-task.js';
import { getRecord, type RunState } from '../run/run-state.js';
import { getCandidate, listCheckResults } from '../run/task-state.js';
import type { Needs } from './services.js';
import { shortenCause, shortenCommand } from './state/ui-labels.js';

const MOST_NAMES = 20;

const INTERRUPTIONS = {
  crash: 'The agent was killed.',
  lost: "The agent's machine was lost.",
  service: 'The agent spent its share of the budget.',
};

const AGENT_FAILURES: Partial<Record<AgentResult['outcome'], WorkFailure>> = {
  rejected: 'ReviewRejected',
  interrupted: 'AgentInterrupted',
};

/** A stack trace would only show where a failure was reported, and bury its message. */
export const withoutStack = (failure: ApplicationFailure): ApplicationFailure => Object.assign(failure, { stack: '' });

/** A result with a cause fails its activity, which makes it red in the Web UI. The workflow reads the details. */
function failIfExplained<Result extends Explained>(type: WorkFailure, result: Result): Result {
  if (result.cause) throw withoutStack(ApplicationFailure.nonRetryable(result.cause, type, result));
  return result;
}

export function reportAgent(run: Needs<'stored' | 'redactor'>, input: AgentInput, progress: TaskProgress): AgentResult {
  const { entries, state } = run.stored.journal;
  const isEnd = (event: RunEvent): event is EventOfType<'agent-ended'> =>
    event.type === 'agent-ended' &&
    event.task === input.task &&
    parseTurn(event.job) === input.turn + 1 &&
    !state.staleEvents.includes(event);
  const events = (progress.turn > input.turn && entries.findLast((entry) => entry.events.some(isEnd))?.events) || [];
  const ended = events.find(isEnd);
  const { outcome, message } = ended
    ? readVerdict(ended, events)
    : { outcome: 'not-started' as const, message: state.halt?.message };
  return failIfExplained(AGENT_FAILURES[outcome] ?? 'AttemptFailed', {
    outcome,
    cause: message && shortenCause(message),
    seconds: ended && toSeconds(ended.elapsedMs),
    ...ended?.usage,
    filesChanged: ended?.work && shortenNames(run, ended.work.files),
    log: ended?.log,
    progress,
  });
}

/** An agent's end and the verdict on it are one entry of the journal. */
function readVerdict(
  { interrupted }: EventOfType<'agent-ended'>,
  events: RunEvent[],
): { outcome: AgentResult['outcome']; message?: string } {
  if (interrupted === 'stop') return { outcome: 'stopped' };
  for (const event of events) {
    switch (event.type) {
      case 'attempt-failed':
        return { outcome: event.failure.cause === 'review' ? 'rejected' : 'failed', message: event.failure.message };
      case 'approach-judged':
        return event.approved
          ? { outcome: 'approved' }
          : { outcome: 'rejected', message: `The approach was not approved. ${event.reasons}` };
      case 'opinion-given':
        return { outcome: 'approved' };
      case 'deferred':
        return { outcome: 'needs' };
      case 'asked':
      case 'stuck':
        return { outcome: 'asked' };
      case 'held':
      case 'halted':
      case 'worker-left':
        return { outcome: 'interrupted', message: event.message };
      default:
    }
  }
  return interrupted ? { outcome: 'interrupted', message: INTERRUPTIONS[interrupted] } : { outcome: 'finished' };
}

export function reportOrder(run: Needs<'stored' | 'redactor'>, before: RunState): OrderResult {
  if (run.stored.journal.state.orderQuestions === before.orderQuestions) return { answer: [] };
  const answered = run.stored.journal.entries
    .flatMap(({ events }) => events)
    .findLast((event) => event.type === 'order-answered');
  const lines = answered?.message.split('\n').map((line) => line.trim());
  return { answer: shortenNames(run, lines ?? []), ...answered?.usage };
}

/** A hook's refusal stays with the candidate, and a conflict is a new failure of the task. */
export function reportCommit(
  before: RunState,
  after: RunState,
  task: string,
  result: CommitResult,
): CommitResult & Explained {
  const record = getRecord(after, task);
  const candidate = getCandidate(record);
  const refusal = result.outcome === 'refused' && candidate?.status === 'refused' ? candidate.failure : undefined;
  const failure =
    refusal ?? (record.lastFailure === getRecord(before, task).lastFailure ? undefined : record.lastFailure);
  return failIfExplained('CommitRefused', { ...result, cause: failure && shortenCause(failure.message) });
}

export function reportCheck(
  run: Needs<'recorder' | 'redactor'>,
  { task, commit }: CandidateRef,
  outcome: CheckVerdict,
): CheckReport {
  const record = getRecord(run.recorder.state, task);
  const candidate = outcome === 'stale' ? undefined : getCandidate(record, commit);
  const results = candidate ? listCheckResults(record) : [];
  const commands = results.map(({ command }) => run.redactor.redact(command));
  return failIfExplained('CheckFailed', {
    outcome,
    cause: candidate?.status === 'failed' ? shortenCause(candidate.failure.message, commands) : undefined,
    checks: results.map((result) => ({
      name: shortenCommand(run.redactor.redact(result.command)),
      outcome: result.outcome,
      seconds: toSeconds(result.elapsedMs),
      failing: result.failing && shortenNames(run, result.failing),
      log: result.log,
    })),
  });
}

export function reportRehearsal(run: Needs<'recorder' | 'redactor'>, before: RunState): RehearsalReport {
  const { halt, rehearsed, checkStandards } = run.recorder.state;
  const hasFailed = halt && !before.halt && rehearsed === before.rehearsed;
  return failIfExplained('RehearsalFailed', {
    cause: hasFailed ? shortenCause(halt.message) : undefined,
    redChecks: [...checkStandards].flatMap(([command, { oldFailures }]) =>
      oldFailures ? shortenCommand(run.redactor.redact(command)) : [],
    ),
  });
}

const toSeconds = (ms: number): number => Math.round(ms / 100) / 10;

function shortenNames({ redactor }: Needs<'redactor'>, names: string[]): string[] {
  const shown = names.slice(0, MOST_NAMES).map((name) => oneLine(redactor.redact(name), 120));
  return names.length > MOST_NAMES ? [...shown, '…'] : shown;
}
