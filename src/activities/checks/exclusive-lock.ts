import { Semaphore } from 'async-mutex';

const CAPACITY = 10_000;

/** Lets checks run side by side, or one of them alone. */
export class ExclusiveLock {
  private readonly semaphore = new Semaphore(CAPACITY);
  private inside = 0;
  private entered = 0;

  /** Also tells whether any other check ran at the same time. */
  run<T>(alone: boolean, check: () => Promise<T>): Promise<{ result: T; ranConcurrently: boolean }> {
    const enter = async (): Promise<{ result: T; ranConcurrently: boolean }> => {
      const foundOthers = this.inside++ > 0;
      const place = ++this.entered;
      try {
        return { result: await check(), ranConcurrently: foundOthers || this.entered > place };
      } finally {
        this.inside--;
      }
    };
    return this.semaphore.runExclusive(enter, alone ? CAPACITY : 1);
  }
}
