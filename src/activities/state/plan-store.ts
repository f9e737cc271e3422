import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import writeFileAtomic from 'write-file-atomic';
import { messageOf, UsageError } from '../../lib/errors.js';
import { readIfThere } from '../../lib/files.js';
import { diskFiles, loadPlan } from '../../plan/load.js';
import { changedRecords } from '../../plan/ticks.js';
import type { Plan, ReadingRules, Task } from '../../plan/types.js';
import type { Manifest } from '../../run/manifest.js';
import type { Recorder } from '../../run/recorder.js';
import { getRunFile } from '../../run/run-file.js';
import { filesOnDisk } from '../../workspace/checks/discover.js';
import type { Repository } from '../../workspace/git/repository.js';

/** A run's plan. Either git holds it, and a task's commit has its tick, or it is read and ticked where it lies. */
export interface PlanStore {
  readAt(commit: string): Promise<Plan>;
  /** Saves reading the plan of a commit that the caller has just made. */
  remember(commit: string, plan: Plan): void;
  /** The plan as a task's commit has it, and the files that the commit needs for that. */
  tickInCommit(plan: Plan, key: string): { plan: Plan; files: Map<string, Buffer> };
  /** Whether the commit has the ticks of that plan, and no others. */
  hasTicks(commit: string, plan: Plan): Promise<boolean>;
  /** Writes a tick that the task's commit could not hold. Gives the task, unless this was done before. */
  tickAfterLanding(commit: string, key: string): Promise<Task | undefined>;
  /** Whether the user's checkout has the task in other words than the commit. */
  isEditedIn(checkout: string, commit: string, key: string): Promise<boolean>;
}

export const openPlanStore = (
  { planPaths: { plan: path }, reading }: Manifest,
  repository: Repository,
  recorder: Recorder,
): PlanStore =>
  getRunFile(path).pathInGit ? new PlanInGit(path, reading, repository) : new PlanInPlace(path, reading, recorder);

export const findTask = (plan: Plan, key: string): Task | undefined => plan.tasks.find((task) => task.key === key);

/** Undefined, with a word to the user, when what they saved cannot be read. */
export async function ifReadable(reading: Promise<Plan>, recorder: Recorder): Promise<Plan | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    recorder.noticeOnce(`The last good plan stays in force. ${messageOf(error)}`);
    return undefined;
  }
}

class PlanInGit implements PlanStore {
  private readonly byCommit = new LRUCache<string, Plan>({ max: 100 });

  constructor(
    private readonly path: string,
    private readonly reading: ReadingRules,
    private readonly repository: Repository,
  ) {}

  async readAt(commit: string): Promise<Plan> {
    const plan = this.byCommit.get(commit) ?? (await loadPlan(this.path, this.repository.files(commit), this.reading));
    this.remember(commit, plan);
    return plan;
  }

  remember(commit: string, plan: Plan): void {
    this.byCommit.set(commit, plan);
  }

  tickInCommit(before: Plan, key: string): { plan: Plan; files: Map<string, Buffer> } {
    const plan = before.tick(key);
    return { plan, files: changedRecords(before, plan) };
  }

  async hasTicks(commit: string, expected: Plan): Promise<boolean> {
    const listTicks = (plan?: Plan): string => String(plan?.tasks.map(({ key, done }) => `${key} ${done}`));
    return listTicks(await this.readAt(commit).catch(() => undefined)) === listTicks(expected);
  }

  async tickAfterLanding(commit: string, key: string): Promise<Task | undefined> {
    return findTask(await this.readAt(commit), key);
  }

  async isEditedIn(checkout: string, commit: string, key: string): Promise<boolean> {
    const plan = await this.readAt(commit);
    const task = findTask(plan, key);
    if (!task) return false;
    // Comparing bytes is much cheaper than reading a long plan.
    const committed = await this.repository.files(commit).read(task.file);
    if (committed && readIfThere(join(checkout, task.file))?.equals(committed)) return false;
    const edited = await loadPlan(this.path, filesOnDisk(checkout), this.reading).catch(() => plan);
    return findTask(edited, key)?.wording !== task.wording;
  }
}

class PlanInPlace implements PlanStore {
  private lastGood?: Plan;

  constructor(
    private readonly path: string,
    private readonly reading: ReadingRules,
    private readonly recorder: Recorder,
  ) {}

  async readAt(): Promise<Plan> {
    return (await this.readFromDisk()) ?? this.lastGood ?? loadPlan(this.path, diskFiles, this.reading);
  }

  remember(): void {}

  tickInCommit(plan: Plan): { plan: Plan; files: Map<string, Buffer> } {
    return { plan, files: new Map() };
  }

  async hasTicks(): Promise<boolean> {
    return true;
  }

  async tickAfterLanding(_commit: string, key: string): Promise<Task | undefined> {
    const plan = await this.readFromDisk();
    if (!plan) throw new Error(`${this.path} cannot be read, so a task that landed cannot be ticked. Mend it.`);
    const task = findTask(plan, key);
    if (!task || task.done) return undefined;
    for (const [path, content] of changedRecords(plan, plan.tick(key))) await writeFileAtomic(path, content);
    return task;
  }

  /** It is read anew each time, so there is no older copy. */
  async isEditedIn(): Promise<boolean> {
    return false;
  }

  private async readFromDisk(): Promise<Plan | undefined> {
    const plan = await ifReadable(loadPlan(this.path, diskFiles, this.reading), this.recorder);
    this.lastGood = plan ?? this.lastGood;
    return plan;
  }
}
