import { Semaphore } from 'async-mutex';

const ROOM = 10_000;

/** Lets checks run side by side, or one of them alone. */
export class CheckGate {
  private readonly room = new Semaphore(ROOM);
  private inside = 0;
  private entered = 0;

  /** Also tells whether any other check ran at the same time. */
  pass<T>(alone: boolean, check: () => Promise<T>): Promise<{ result: T; hadCompany: boolean }> {
    const enter = async (): Promise<{ result: T; hadCompany: boolean }> => {
      const foundCompany = this.inside++ > 0;
      const ticket = ++this.entered;
      try {
        return { result: await check(), hadCompany: foundCompany || this.entered > ticket };
      } finally {
        this.inside--;
      }
    };
    return this.room.runExclusive(enter, alone ? ROOM : 1);
  }
}
