import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { saveUncommitted } from './save-uncommitted.js';
import { Lane, type LaneConfig } from './lane.js';

/** A run's lanes on this machine. There are as many as were ever in use at once. */
export class LanePool {
  private readonly lanes = new Map<number, Lane>();
  private readonly taken: Set<number>;

  /** `reserved` lanes hold the files of agents that an earlier worker started. */
  constructor(
    private readonly home: string,
    private readonly config: LaneConfig,
    reserved: number[],
  ) {
    this.taken = new Set(reserved);
    for (const name of existsSync(home) ? readdirSync(home) : []) if (/^\d+$/.test(name)) this.get(Number(name));
  }

  get(number: number): Lane {
    const lane = this.lanes.get(number) ?? new Lane(number, join(this.home, String(number)), this.config);
    this.lanes.set(number, lane);
    lane.unlock();
    return lane;
  }

  /** Prefers a lane that already holds `files`. */
  take(files: string): Lane {
    const free = [...this.lanes.values()].filter(({ number }) => !this.taken.has(number));
    const lane =
      free.find(({ holds }) => holds === files) ??
      free[0] ??
      this.get(Math.max(0, ...this.lanes.keys(), ...this.taken) + 1);
    this.taken.add(lane.number);
    return this.get(lane.number);
  }

  release(lane: Lane): void {
    this.taken.delete(lane.number);
  }

  async borrow<T>(files: string, use: (lane: Lane) => Promise<T>): Promise<T> {
    const lane = this.take(files);
    try {
      return await use(lane);
    } finally {
      this.release(lane);
    }
  }

  /** Removes every free lane, after saving under `keep` what exists only there. Gives what was saved. */
  async removeAll(keep: string): Promise<string[]> {
    const free = [...this.lanes.values()].filter(({ number }) => !this.taken.has(number));
    const saved = await Promise.all(
      free.map(async ({ number, paths, setup, home, ignoredWork }) => {
        await ignoredWork.putBack();
        this.lanes.delete(number);
        const kept = setup ? await saveUncommitted(paths, setup, join(keep, `lane-${number}`)) : [];
        // Without this record, what a crash leaves of the lane is provisioned anew.
        await rm(join(home, 'furnishings.json'), { force: true });
        await rm(home, { recursive: true, force: true });
        return kept;
      }),
    );
    return saved.flat();
  }
}
