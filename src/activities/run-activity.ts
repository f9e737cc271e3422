// What every activity of a run does around its own work: it heartbeats, exchanges records and reports faults.
import { ApplicationFailure, Context } from '@temporalio/activity';
import { FAULTS_ALLOWED } from '../contract.js';
import { oneLine } from '../lib/text.js';
import { Unreachable } from '../run/fleet/remote.js';
import { withGitStopSignal } from '../workspace/git/deadline.js';
import { describeFault, needsPerson } from './faults.js';
import { whileBeating } from './heartbeat.js';
import { readProgress, watchForHang } from './progress.js';
import { withoutStack } from './results.js';
import type { Needs, RunServices } from './services.js';
import type { Waiter } from './shared-work.js';
import { shortenCause } from './state/ui-labels.js';

/** Gives the run with that id if this worker serves it. */
export type RunSource = (id: string) => Promise<RunServices | undefined>;

const HANGS_ALLOWED = 1;
/** A fault that passes within a second is not worth a word. */
const FAULTS_BEFORE_NOTICE = 3;

/** Heartbeats carry these from one try to the next. Temporal's own count of tries also goes up when a worker dies. */
interface FaultCounts {
  faults?: number;
  hangs?: number;
}

export function defineActivity<Input extends { run: string; task?: string }, Result>(
  open: RunSource,
  work: (run: RunServices, input: Input, waiter: Waiter) => Promise<Result>,
): (input: Input) => Promise<Result> {
  return (input) => {
    const activity = new ActivityTry(input.task);
    return whileBeating(
      () => activity.beat(),
      async () => {
        const run = await open(input.run);
        if (!run || run.stored.manifest.workflowId !== Context.current().info.workflowExecution?.workflowId)
          throw refusal('run');
        try {
          const waiter = activity.begin(run);
          const result = await withGitStopSignal(run.stop.signal, () =>
            withRecords(run, input, () => work(run, input, waiter)),
          );
          if (activity.isSilent) throw new Error('It made no progress, and was ended.');
          return result;
        } catch (error) {
          throw error instanceof ApplicationFailure ? error : await activity.reportFault(run, error);
        }
      },
    );
  };
}

/** Once the run is ending, any worker helps to end it. */
export function isTakenOut({ recorder: { state }, backend }: Needs<'recorder' | 'backend'>): boolean {
  return state.workersOut.has(backend.machine) && !state.halt && !state.stopRequested && !state.ending;
}

/** Reads what other machines have recorded before the work, and hands on what this one has after it. */
async function withRecords<Result>(
  run: RunServices,
  input: { task?: string },
  work: () => Promise<Result>,
): Promise<Result> {
  await run.backend.pull();
  // A poll that was under way when the worker was taken out may still bring it one activity.
  if (isTakenOut(run)) throw withoutStack(ApplicationFailure.retryable('This worker takes no more work.'));
  const { tasks, records } = run.recorder.state;
  if ('task' in input && !tasks.has(input.task ?? '') && !records.has(input.task ?? '')) throw refusal('task');
  try {
    return await work();
  } finally {
    await run.backend.push();
    void run.notifier.sendNews();
  }
}

const refusal = (what: string): ApplicationFailure =>
  withoutStack(ApplicationFailure.nonRetryable(`This worker serves no such ${what}.`));

/** One of Temporal's tries of an activity. */
class ActivityTry {
  isSilent = false;
  private readonly context = Context.current();
  private readonly counts: FaultCounts;
  private readonly cancelled = new AbortController();
  private watched?: { run: RunServices; isHung: () => boolean };

  constructor(private readonly task: string | undefined) {
    const { faults, hangs } = (this.context.info.heartbeatDetails ?? {}) as FaultCounts;
    this.counts = { faults, hangs };
  }

  begin(run: RunServices): Waiter {
    if ((this.counts.hangs ?? 0) > HANGS_ALLOWED) throw new Hang(this.context.info.activityType);
    this.watched = { run, isHung: watchForHang(run) };
    const forgotten = new AbortController();
    const { cancellationSignal } = this.context;
    const relay = (): void => (this.context.cancellationDetails?.cancelRequested ? this.cancelled : forgotten).abort();
    if (cancellationSignal.aborted) relay();
    else cancellationSignal.addEventListener('abort', relay);
    return { cancelled: this.cancelled.signal, forgotten: forgotten.signal, comesBackHere: run.backend.isOnlyWorker };
  }

  /** A hung activity falls silent, so that Temporal times it out and tries it again. */
  beat(): void {
    if (this.isSilent) return;
    const { watched, task } = this;
    let progress;
    try {
      this.isSilent = watched?.isHung() ?? false;
      progress = watched && task !== undefined ? { task, ...readProgress(watched.run, task) } : undefined;
    } catch {
      // A file that cannot be read now is no reason to miss a heartbeat.
    }
    if (this.isSilent) {
      this.counts.hangs = (this.counts.hangs ?? 0) + 1;
      this.cancelled.abort();
    }
    this.context.heartbeat({ ...progress, ...this.counts });
  }

  /** Leaves a fault to Temporal's retry policy, or gives up on one that has not passed or will not. */
  async reportFault(run: RunServices, error: unknown): Promise<ApplicationFailure> {
    const message = run.redactor.redact(describeFault(error));
    const isEnding = this.context.cancellationSignal.aborted || run.stop.signal.aborted;
    // Like a lost machine, a remote that is out of reach is waited for.
    const isCounted = !isEnding && !(error instanceof Unreachable);
    const faults = (this.counts.faults = (this.counts.faults ?? 0) + Number(isCounted));
    const givesUp = isCounted && (needsPerson(error) || error instanceof Hang || faults > FAULTS_ALLOWED);
    this.context.heartbeat(this.counts);
    if (givesUp) {
      if (error instanceof Hang) run.stop.halt(message);
      else run.stop.failWorker(message);
      await run.backend.push().catch(() => undefined);
    } else if (isCounted && faults === FAULTS_BEFORE_NOTICE) {
      const notice = `${oneLine(message, 400)} This is tried again for a few minutes.`;
      run.stored.journal.appendOrRemember({ type: 'notice', message: notice });
    }
    // In a fleet, another worker tries it.
    const halts = givesUp && (run.backend.isOnlyWorker || error instanceof Hang || !isTakenOut(run));
    const nonRetryable = halts || (isEnding && run.stop.isRunStopping);
    return withoutStack(ApplicationFailure.create({ type: 'Fault', message: shortenCause(message), nonRetryable }));
  }
}

class Hang extends Error {
  constructor(activity: string) {
    super(`The step ${activity} hung twice. \`ralph-temporal resume\` tries it again.`);
  }
}
