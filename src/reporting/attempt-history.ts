import type { SelfReport, Usage } from '../agents/types.js';
import type { AgentStep } from '../contract.js';
import type { AttemptFailure, CheckResult, ReviewFlag, Work } from '../run/event-parts.js';
import type { EventOfType, RunEvent, TaskEvent } from '../run/events.js';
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
  model?: string;
  /** The candidate that a check ran on. */
  commit?: string;
  machine: string;
  lane: number;
  log: string;
  startedAt: number;
  endedAt?: number;
  outcome?: CheckResult['outcome'] | 'interrupted';
  usage?: Usage;
  result?: CheckResult;
  /** A failure is confirmed by running the checks again, and only that run has a verdict. */
  wasRepeated?: boolean;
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
  /** Why it could not go on without a person. */
  obstacle?: string;
  answer?: string;
  work?: Work;
  failure?: AttemptFailure;
  /** Set when the failure did not count: the tasks whose work it was built on, if that is why. */
  uncounted?: { builtOn: string[] };
  isApproved?: boolean;
  landed?: string;
}

export interface Guidance {
  text: string;
  /** Without one it is for every task. */
  task?: string;
  /** An agent began after it was given, and so had it in its prompt. */
  wasSeen: boolean;
}

/** What happened when. The run's state keeps only where each task stands now. */
export class History {
  readonly spans: Span[] = [];
  /** By task, which does one thing at a time. */
  readonly open = new Map<string, Span>();
  readonly attempts = new Map<string, Attempt[]>();
  readonly guidance: Guidance[] = [];
  readonly notices: EventOfType<'notice'>[] = [];
  /** Each stretch for which a worker had the run. */
  readonly workerSessions: { from: number; to: number }[] = [];
  /** The time for which some lane was busy, up to the last landing. Pauses and limits do not count. */
  pace = { landings: 0, busyMs: 0 };

  /** Each task's latest candidate. */
  private readonly candidates = new Map<string, string>();
  /** By the commit of an attempt's work. */
  private readonly authors = new Map<string, string>();
  /** By task: the attempt whose question has no answer yet. */
  private readonly asking = new Map<string, Attempt>();
  /** Tasks that a person has done. What happens to them then is no part of an agent's attempt. */
  private readonly doneByHand = new Set<string>();
  private busyMs = 0;
  private lastAt = 0;

  apply(event: RunEvent, { staleEvents }: RunState): void {
    if (staleEvents.includes(event)) return;
    if (event.type === 'steered') this.addGuidance(event);
    if (event.type === 'approved') Object.assign(this.attempts.get(event.task)?.at(-1) ?? {}, { isApproved: true });
    if (event.type === 'done-by-hand') this.doneByHand.add(event.task);
    if (event.type === 'notice') this.notices.push(event);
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

  private addGuidance({ text, task }: EventOfType<'steered'>): void {
    this.guidance.push({ text, task, wasSeen: false });
    for (const [key, attempt] of this.asking)
      if (task ? task === key : !attempt.obstacle)
        attempt.answer = attempt.answer ? `${attempt.answer}\n${text}` : text;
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
    if (event.type === 'agent-started') return this.beginAgent(event);
    const attempt = this.attempts.get(event.task)?.at(-1);
    if (!attempt || this.doneByHand.has(event.task)) return;

    switch (event.type) {
      case 'agent-ended': {
        const span = this.close(event.task, event.interrupted && 'interrupted');
        // An agent that outlived its worker may have ended long before anybody recorded it.
        const endedAt = span && Math.min(event.at, span.startedAt + event.elapsedMs + 1000);
        if (span) Object.assign(span, { endedAt, usage: event.usage });
        attempt.spent = addSpending(attempt.spent, event.usage);
        attempt.work = event.work ?? attempt.work;
        if (event.work && event.work.commit !== event.work.base) this.authors.set(event.work.commit, event.task);
        return;
      }
      case 'check-started':
        for (const span of attempt.spans)
          if (span.name === event.command && span.commit === event.commit) span.wasRepeated = true;
        return this.begin(event, { attempt: attempt.number, step: 'check', name: event.command, commit: event.commit });
      case 'checked':
        if (event.commit === this.candidates.get(event.task)) this.close(event.task);
        for (const result of event.results) {
          const span = attempt.spans.findLast(({ log }) => log === result.log);
          if (span) Object.assign(span, { outcome: result.outcome, result });
        }
        return;
      case 'stacked':
        this.candidates.set(event.task, event.commit);
        return void this.close(event.task, 'interrupted');
      case 'attempt-finished':
        return void Object.assign(attempt, { statement: event.statement, doubts: event.doubts });
      case 'attempt-failed': {
        this.close(event.task, 'interrupted');
        const builtOn = (event.awaits ?? []).flatMap((work) => this.authors.get(work) ?? []);
        attempt.uncounted = event.charged || event.final ? undefined : { builtOn };
        attempt.statement = event.statement ?? attempt.statement;
        return void (attempt.failure = event.failure);
      }
      case 'stuck':
        this.close(event.task, 'interrupted');
        this.asking.set(event.task, attempt);
        return void (attempt.obstacle = event.failure.message);
      case 'opinion-given':
        return void (attempt.opinion = event.reasons);
      case 'asked':
        this.asking.set(event.task, attempt);
        return void (attempt.question = event.question);
      case 'landed':
        this.close(event.task);
        attempt.landed = event.commit;
        return void (this.pace = { landings: this.pace.landings + 1, busyMs: this.busyMs });
      default:
    }
  }

  private beginAgent(event: EventOfType<'agent-started'>): void {
    const { task, attempt, step, tool, model } = event;
    this.asking.delete(task);
    this.doneByHand.delete(task);
    // A reviewer is given the guidance too, but cannot act on it.
    if (step === 'implement' || step === 'approach')
      for (const given of this.guidance) given.wasSeen ||= (given.task ?? task) === task;
    this.begin(event, { attempt, step, name: tool, model });
  }

  private begin(
    { task, machine, lane, log, at }: Extract<TaskEvent, { lane: number }>,
    what: Pick<Span, 'attempt' | 'step' | 'name' | 'model' | 'commit'>,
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
