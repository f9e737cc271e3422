import { join } from 'node:path';
import { isLocked } from '../lib/lock.js';
import { digest } from '../lib/text.js';
import { Journal } from './journal.js';

/** A run's folder under our home, and all else that follows from its id. None of it needs the run's manifest. */
export class RunFolder {
  private openJournal?: Journal;

  constructor(
    readonly id: string,
    private readonly runsDir: string,
  ) {}

  /** Opened on first use, since listing runs must not read every journal. */
  get journal(): Journal {
    return (this.openJournal ??= new Journal(this.path('journal.jsonl')));
  }

  /** The worker holds this lock for as long as it lives. */
  get lockPath(): string {
    return this.path('worker.lock');
  }

  path(...path: string[]): string {
    return join(this.runsDir, this.id, ...path);
  }

  /** The records and notes of one agent process. `job` names it among those of its task. */
  jobPath(task: string, job: string, ...path: string[]): string {
    return this.path('jobs', `${task}.${job}`, ...path);
  }

  /** `tip` is the ref that tasks land on. */
  ref(...name: string[]): string {
    return ['refs/ralph', this.id, ...name].join('/');
  }

  /** Marks on our processes. Agents outlive a worker. Its other commands (checks, hooks, git) are ended by the next one. */
  get owners(): { agents: string; commands: string } {
    const place = digest(this.path(), 16);
    return { agents: `${place}.agents`, commands: `${place}.chores` };
  }

  hasLiveWorker(): boolean {
    return isLocked(this.lockPath);
  }
}
