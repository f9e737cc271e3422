import { join } from 'node:path';
import type { Files } from './folders.js';
import { logged, Project, type Cli } from './project.js';

/** A bare remote, the laptop that starts runs, a second clone, and workers with homes of their own. */
export class Fleet {
  readonly laptop: Project;
  readonly origin: string;
  private readonly workers: Cli[] = [];

  constructor(files: Files) {
    const laptop = (this.laptop = new Project(files));
    this.origin = join(laptop.notes, 'origin.git');
    laptop.git('clone', '-q', '--bare', '.', this.origin);
    laptop.git('remote', 'add', 'origin', this.origin);
    laptop.git('clone', '-q', this.origin, join(laptop.notes, 'clone'));
  }

  worker(name: string, agent: string, flags: string[] = []): Cli {
    const { notes, home } = this.laptop;
    const args = ['worker', '--repo', this.origin, '--agent-cmd', logged(agent), ...flags];
    const worker = this.laptop.cli(args, { cwd: notes, env: { RALPH_HOME: `${home}-${name}` } });
    this.workers.push(worker);
    return worker;
  }

  fromClone(args: string[]): Cli {
    const { notes } = this.laptop;
    return this.laptop.cli(args, { cwd: join(notes, 'clone'), env: { RALPH_HOME: join(notes, 'home-clone') } });
  }

  landed(): string[] {
    this.laptop.git('fetch', '-q', 'origin');
    return this.laptop.landed('origin/ralph/sample');
  }

  async close(): Promise<void> {
    for (const worker of this.workers) for (const signal of ['SIGCONT', 'SIGINT'] as const) worker.kill(signal);
    await Promise.all(this.workers);
  }
}
