import { availableParallelism } from 'node:os';
import type { Settings } from '../../lib/config/schema.js';

/** Test runners and compilers use several cores each, and the agents need some too. */
export const countCheckSlots = (settings: Pick<Settings, 'max_checks'>): number =>
  settings.max_checks ?? Math.ceil(availableParallelism() / 2);

interface Waiter {
  /** Asked when a slot is free, since the queue moves meanwhile. The lowest goes first. */
  place(): number;
  enter(): void;
}

/** Bounds how many commits this machine checks at once. One that waits holds no lane. */
export class CheckSlots {
  private readonly waiting = new Set<Waiter>();
  private taken = 0;

  constructor(private readonly count: () => number) {}

  /** Undefined if it was called off while it waited. */
  async run<T>(place: () => number, signal: AbortSignal, check: () => Promise<T>): Promise<T | undefined> {
    if (!(await this.take(place, signal))) return undefined;
    try {
      return await check();
    } finally {
      this.taken--;
      this.admit();
    }
  }

  private take(place: () => number, signal: AbortSignal): Promise<boolean> {
    return new Promise((resolve) => {
      const leave = (): void => {
        this.waiting.delete(waiter);
        resolve(false);
      };
      const enter = (): void => {
        signal.removeEventListener('abort', leave);
        resolve(true);
      };
      const waiter = { place, enter };
      if (signal.aborted) return leave();
      signal.addEventListener('abort', leave, { once: true });
      this.waiting.add(waiter);
      this.admit();
    });
  }

  private admit(): void {
    while (this.waiting.size && this.taken < this.count()) {
      const next = [...this.waiting].reduce((best, other) => (other.place() < best.place() ? other : best));
      this.waiting.delete(next);
      this.taken++;
      next.enter();
    }
  }
}
