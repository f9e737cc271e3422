/** How long a fleet's machine waits for the retry of an activity that timed out, before it ends the work. */
const RETRY_WAIT_MS = 5000;

interface Work {
  name: string;
  result: Promise<unknown>;
  controller: AbortController;
  /** How many activities wait for it. */
  waiters: number;
}

export interface Waiter {
  /** Aborts when the work is no longer wanted. */
  cancelled: AbortSignal;
  /** Aborts when Temporal has forgotten the activity, though the work may still be wanted. */
  forgotten: AbortSignal;
  /** Whether the activity that takes its place is sure to come to this worker. */
  comesBackHere: boolean;
}

/**
 * An agent, a check or a hook outlives the activity that began it. After a stall, Temporal times the activity out and
 * tries it again, and after continue-as-new the next execution asks for it. Either one joins the work here.
 */
export class SharedWork {
  private readonly bySubject = new Map<string, Work>();

  /** A subject, such as a task, has one piece of work at a time, so work under another name ends what went before. */
  async join<Result>(
    subject: string,
    name: string,
    waiter: Waiter,
    begin: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const known = this.bySubject.get(subject);
    const work = known?.name === name && !known.controller.signal.aborted ? known : this.begin(subject, name, begin);
    const endUnless = (waiters: number): void => void (work.waiters > waiters || work.controller.abort());
    const left = new AbortController();
    work.waiters++;
    try {
      return await new Promise<Result>((resolve, reject) => {
        (work.result as Promise<Result>).then(resolve, reject);
        onAbort(waiter.cancelled, left.signal, () => endUnless(1));
        onAbort(waiter.forgotten, left.signal, () => {
          if (!waiter.comesBackHere) setTimeout(() => endUnless(0), RETRY_WAIT_MS).unref();
          reject(waiter.forgotten.reason);
        });
      });
    } finally {
      work.waiters--;
      left.abort();
    }
  }

  private begin(subject: string, name: string, begin: (signal: AbortSignal) => Promise<unknown>): Work {
    this.bySubject.get(subject)?.controller.abort();
    const controller = new AbortController();
    const result = begin(controller.signal).finally(() => {
      if (this.bySubject.get(subject) === work) this.bySubject.delete(subject);
    });
    const work: Work = { name, result, controller, waiters: 0 };
    this.bySubject.set(subject, work);
    return work;
  }
}

function onAbort(signal: AbortSignal, until: AbortSignal, listener: () => void): void {
  if (signal.aborted) listener();
  else signal.addEventListener('abort', listener, { signal: until });
}
