import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { homePath } from '../lib/config/home.js';
import type { RawSettings, Settings } from '../lib/config/schema.js';
import { readRecord, writeRecord } from '../lib/files.js';
import { isLocked } from '../lib/lock.js';
import { digest } from '../lib/text.js';
import { Journal } from './journal.js';

/** A path is relative to the repository's root when the file is committed, and absolute when it is kept in place. */
export interface PlanPaths {
  plan: string;
  progress: string;
  prompt?: string;
  /** All that goes into bookkeeping commits. */
  belongings: string[];
}

/** What is fixed for the life of a run. */
export interface Manifest {
  id: string;
  createdAt: number;
  workflowId: string;
  taskQueue: string;
  /** The plan's own name, and the branch that it asks for. */
  name: string;
  planBranch?: string;
  /** The repository on this machine: the user's checkout, or a fleet worker's clone. */
  root: string;
  repositoryName: string;
  /** Where `start` was run, relative to the root. */
  folder: string;
  branch: string;
  /** The branch that the user was on before. */
  forkedFrom?: string;
  base: string;
  papers: PlanPaths;
  fleet: boolean;
}

export interface StoredSettings {
  files: RawSettings;
  flags: RawSettings;
  settings: Settings;
}

export const isRunId = (id: string): boolean => /^\w[\w-]*$/.test(id);

/** A run's folder under our home, and the names of its refs. */
export class StoredRun {
  private openJournal?: Journal;

  constructor(
    readonly manifest: Manifest,
    private readonly runsDir = homePath('runs'),
  ) {}

  static find(id: string, runsDir = homePath('runs')): StoredRun | undefined {
    const manifest = isRunId(id) ? readRecord<Manifest>(join(runsDir, id, 'run.json')) : undefined;
    return manifest && new StoredRun(manifest, runsDir);
  }

  /** Newest first. */
  static all(runsDir = homePath('runs')): StoredRun[] {
    const ids = existsSync(runsDir) ? readdirSync(runsDir) : [];
    return ids
      .flatMap((id) => StoredRun.find(id, runsDir) ?? [])
      .sort((a, b) => b.manifest.createdAt - a.manifest.createdAt);
  }

  get id(): string {
    return this.manifest.id;
  }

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

  /** `tip` is the ref that tasks land on. */
  ref(...name: string[]): string {
    return ['refs/ralph', this.id, ...name].join('/');
  }

  /** Marks on our processes. Agents outlive a worker; chores (checks, hooks, git) are ended by the next one. */
  get owners(): { agents: string; chores: string } {
    const place = digest(this.path(), 16);
    return { agents: `${place}.agents`, chores: `${place}.chores` };
  }

  hasLiveWorker(): boolean {
    return isLocked(this.lockPath);
  }

  save(): void {
    writeRecord(this.path('run.json'), this.manifest, { flush: true });
  }

  readSettings(): StoredSettings {
    const stored = readRecord<StoredSettings>(this.path('settings.json'));
    if (!stored) throw new Error(`${this.path('settings.json')} is missing.`);
    return stored;
  }

  saveSettings(stored: StoredSettings): void {
    writeRecord(this.path('settings.json'), stored, { flush: true });
  }
}
