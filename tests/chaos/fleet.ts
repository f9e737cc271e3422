import { Fleet } from '../support/fleet.js';
import type { Files } from '../support/folders.js';
import type { Cli } from '../support/project.js';

const WORKERS = ['a', 'b'];

/** A fleet whose workers are started again whenever they are killed, as a service manager would do. */
export class RestartingFleet {
  readonly fleet: Fleet;
  private readonly serving: Promise<void>[];
  private isClosing = false;

  constructor(files: Files, agent: string, flags: string[]) {
    this.fleet = new Fleet(files);
    this.serving = WORKERS.map(async (name) => {
      while (!this.isClosing) await this.fleet.worker(name, agent, flags, { WORKER: name });
    });
  }

  start(...flags: string[]): Cli {
    return this.fleet.laptop.cli(['start', '--fleet', ...flags]);
  }

  async close(): Promise<void> {
    this.isClosing = true;
    await this.fleet.close();
    await Promise.all(this.serving);
  }
}
