import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import type { RunningCommand } from './command.js';
import { writeFiles, type Files } from './folders.js';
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
    // Every push runs this hook.
    writeFiles(this.origin, { 'hooks/pre-receive': `#!/bin/sh\necho $(cut -d' ' -f3) >> '${laptop.notes}/pushes'\n` });
    chmodSync(join(this.origin, 'hooks/pre-receive'), 0o755);
    laptop.git('remote', 'add', 'origin', this.origin);
    laptop.git('clone', '-q', this.origin, join(laptop.notes, 'clone'));
  }

  /** With no script for an agent, it uses the one on the project's PATH. */
  worker(name: string, agent: string | undefined, flags: string[] = [], env: Record<string, string> = {}): Cli {
    const { notes, home } = this.laptop;
    const args = ['worker', '--repo', this.origin, ...(agent ? ['--agent-cmd', logged(agent)] : []), ...flags];
    const worker = this.laptop.cli(args, { cwd: notes, env: { ...env, RALPH_HOME: `${home}-${name}` } });
    this.workers.push(worker);
    return worker;
  }

  /** Waits until the worker polls. */
  serving(worker: Cli): Promise<void> {
    return new Promise((resolve, reject) => {
      worker.stdout.on('data', (chunk) => String(chunk).includes('Serving') && resolve());
      void worker.then(({ all }) => reject(new Error(`The worker ended: ${all}`)));
    });
  }

  fromClone(args: string[]): RunningCommand {
    const { notes } = this.laptop;
    return this.laptop.cliHere(args, { cwd: join(notes, 'clone'), env: { RALPH_HOME: join(notes, 'home-clone') } });
  }

  /** For each push that the remote has received, its refs. */
  pushes(): string[] {
    return this.laptop.note('pushes').split('\n').filter(Boolean);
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
