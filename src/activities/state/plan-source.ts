import { isAbsolute } from 'node:path';
import { diskFiles, loadPlan } from '../../plan/load.js';
import type { Plan, PlanFiles, Task } from '../../plan/types.js';
import { messageOf, UsageError } from '../../lib/errors.js';
import type { Manifest } from '../../run/store.js';
import type { Repository } from '../../workspace/git/repository.js';

const REMEMBERED = 100;

/** The run's plan as it stands at any commit. One that git does not hold is read from where it lies. */
export class Plans {
  private readonly byCommit = new Map<string, Plan>();
  private lastGood?: Plan;

  constructor(
    private readonly run: { manifest: Manifest; repository: Repository; noticeOnce(message: string): void },
  ) {}

  get isInPlace(): boolean {
    return isAbsolute(this.run.manifest.papers.plan);
  }

  filesFor(path: string, commit: string): PlanFiles {
    return isAbsolute(path) ? diskFiles : this.run.repository.files(commit);
  }

  async at(commit: string): Promise<Plan> {
    if (this.isInPlace) return (await this.onDisk()) ?? this.lastGood ?? loadPlan(this.run.manifest.papers.plan);
    const plan =
      this.byCommit.get(commit) ?? (await loadPlan(this.run.manifest.papers.plan, this.run.repository.files(commit)));
    this.remember(commit, plan);
    return plan;
  }

  async task(commit: string, key: string): Promise<Task | undefined> {
    return (await this.at(commit)).tasks.find((task) => task.key === key);
  }

  remember(commit: string, plan: Plan): void {
    this.byCommit.delete(commit);
    this.byCommit.set(commit, plan);
    const [oldest] = this.byCommit.keys();
    if (oldest && this.byCommit.size > REMEMBERED) this.byCommit.delete(oldest);
  }

  /** Undefined, with a word to the user, when what they saved cannot be read. */
  async ifReadable(reading: Promise<Plan>): Promise<Plan | undefined> {
    try {
      return await reading;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      this.run.noticeOnce(`The last good plan stays in force. ${messageOf(error)}`);
      return undefined;
    }
  }

  async onDisk(): Promise<Plan | undefined> {
    const plan = await this.ifReadable(loadPlan(this.run.manifest.papers.plan));
    this.lastGood = plan ?? this.lastGood;
    return plan;
  }
}
