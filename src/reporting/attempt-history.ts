import type { SelfReport } from '../agents/types.js';
import type { AgentStep } from '../contract.js';
import type { AttemptFailure, CheckResult, ReviewFlag } from '../run/event-parts.js';
import type { RunEvent, TaskEvent } from '../run/events.js';
import type { Journal } from '../run/journal.js';
import type { RunState } from '../run/run-state.js';
import { addSpending, type Spending } from '../run/task-state.js';

/** One agent process or one check, in one lane. */
export interface Span {
  task: string;
  attempt: number;
  step: AgentStep | 'check';
  /** The agent's tool, or the check's command. */
  name: string;
  machine: string;
  lane: number;
  log: string;
  startedAt: number;
  endedAt?: number;
  outcome?: CheckResult['outcome'] | 'interrupted';
}

export interface Attempt {
  number: number;
  spans: Span[];
  spent: Spending;
  statement?: SelfReport;
  doubts: ReviewFlag[];
  /** A reviewer's reasons for letting the doubts pass. */
  opinion?: string;
  question?: string;
  failure?: AttemptFailure;
}

/** What happened when. The run's state keeps only where each task stands now. */
export class History {
  readonly spans: Span[] = [];
  /** By task, which does one thing at a time. */
  readonly open = new Map<string, Span>();
  readonly attempts = new Map<string, Attempt[]>();
  /** Each stretch for which a worker had the run. */
  readonly workerSessions: { from: number; to: number }[] = [];
  /** The time for which some lane was busy, up to the last landing. Pauses and limits do not count. */
  pace = { landings: 0, busyMs: 0 };

  /** Each task's latest candidate. */
  private readonly candidates = new Map<string, string>();
  private busyMs = 0;
  private lastAt = 0;

  apply(event: RunEvent, { staleEvents }: RunState): void {
    if (staleEvents.includes(event)) return;
    // A command may come days after a worker died.
    if (!('job' in event) && event.type !== 'run-started' && event.type !== 'run-ended') return;
    if (event.type === 'run-started') this.beginSession(event.at);
    else if (this.open.size) this.busyMs += Math.max(0, event.at - this.lastAt);
    this.lastAt = event.at;
    const session = this.workerSessions.at(-1);
    if (session) session.to = Math.max(session.to, event.at);

    if ('job' in event) this.applyTaskEvent(event);
    else if (event.type === 'run-ended') this.interruptChecks();
  }

  private beginSession(at: number): void {
    this.interruptChecks();
    this.workerSessions.push({ from: at, to: at });
  }

  /** Agents outlive a worker. Checks do not. */
  private interruptChecks(): void {
    for (const span of this.open.values()) if (span.step === 'check') this.close(span.task, 'interrupted');
  }

  private applyTaskEvent(event: TaskEvent): void {
    if (event.type === 'agent-started')
      return this.begin(event, { attempt: event.attempt, step: event.step, name: event.tool });
    const attempt = this.attempts.get(event.task)?.at(-1);
    if (!attempt) return;

    switch (event.type) {
      case 'agent-ended': {
        const span = this.close(event.task, event.interrupted && 'interrupted');
        // An agent that outlived its worker may have ended long before anybody recorded it.
        if (span) span.endedAt = Math.min(event.at, span.startedAt + event.elapsedMs + 1000);
        attempt.spent = addSpending(attempt.spent, event.usage);
        return;
      }
      case 'check-started':
        return this.begin(event, { attempt: attempt.number, step: 'check', name: event.command });
      case 'checked':
        if (event.commit === this.candidates.get(event.task)) this.close(event.task);
        for (const { log, outcome } of event.results) {
          const span = attempt.spans.findLast((span) => span.log === log);
          if (span) span.outcome = outcome;
        }
        return;
      case 'stacked':
        this.candidates.set(event.task, event.commit);
        return void this.close(event.task, 'interrupted');
      case 'attempt-finished':
        return void Object.assign(attempt, { statement: event.statement, doubts: event.doubts });
      case 'attempt-failed':
        this.close(event.task, 'interrupted');
        return void (attempt.failure = event.failure);
      case 'opinion-given':
        return void (attempt.opinion = event.reasons);
      case 'asked':
        return void (attempt.question = event.question);
      case 'landed':
        this.close(event.task);
        return void (this.pace = { landings: this.pace.landings + 1, busyMs: this.busyMs });
      default:
    }
  }

  private begin(
    { task, machine, lane, log, at }: Extract<TaskEvent, { lane: number }>,
    what: Pick<Span, 'attempt' | 'step' | 'name'>,
  ): void {
    this.close(task, what.step === 'check' ? undefined : 'interrupted');
    const span = { task, machine, lane, log, startedAt: at, ...what };
    const attempts = this.attempts.get(task) ?? [];
    if (attempts.at(-1)?.number !== span.attempt)
      attempts.push({ number: span.attempt, spans: [], spent: {}, doubts: [] });
    attempts.at(-1)?.spans.push(span);
    this.attempts.set(task, attempts);
    this.spans.push(span);
    this.open.set(task, span);
  }

  private close(task: string, outcome?: Span['outcome']): Span | undefined {
    const span = this.open.get(task);
    this.open.delete(task);
    return span && Object.assign(span, { endedAt: this.lastAt, outcome });
  }
}

const known = new WeakMap<Journal, { history: History; read: number }>();

/** Reads only the entries that are new since the last call. */
export function buildHistory(journal: Journal): History {
  const { history, read } = known.get(journal) ?? { history: new History(), read: 0 };
  for (const { events } of journal.entries.slice(read)) for (const event of events) history.apply(event, journal.state);
  known.set(journal, { history, read: journal.entries.length });
  return history;
}
