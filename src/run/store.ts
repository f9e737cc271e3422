import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { homePath, lanesPath } from '../lib/config/home.js';
import type { RawSettings, Settings } from '../lib/config/schema.js';
import { withFlags } from '../lib/config/settings.js';
import { UsageError } from '../lib/errors.js';
import { readRecord, writeRecord } from '../lib/files.js';
import { isLocked } from '../lib/lock.js';
import { digest } from '../lib/text.js';
import { Journal } from './journal.js';
import { manifestSchema, toStoredManifest, type Manifest } from './manifest.js';

export interface StoredSettings {
  files: RawSettings;
  flags: RawSettings;
  settings: Settings;
}

const rawSettings = z.record(z.string(), z.unknown()).default({});
const storedSettingsSchema = z.object({ files: rawSettings, flags: rawSettings });

/** A file of one run cannot be read. Other runs are not affected. */
export class DamagedRecord extends UsageError {
  constructor(path: string) {
    super(
      `${path} is damaged, so that run cannot be opened. Its commits are safe in git. To forget the run, remove ${dirname(path)}.`,
    );
  }
}

function readStored<T>(path: string, schema: z.ZodType<T>): T {
  try {
    return schema.parse(readRecord(path));
  } catch (error) {
    throw error instanceof SyntaxError || error instanceof z.ZodError ? new DamagedRecord(path) : error;
  }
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
    const path = join(runsDir, id, 'run.json');
    return isRunId(id) && existsSync(path) ? new StoredRun(readStored(path, manifestSchema), runsDir) : undefined;
  }

  /** Newest first. A run whose manifest is damaged is left out, and handed to `onDamaged`. */
  static all(runsDir = homePath('runs'), onDamaged?: (error: DamagedRecord) => void): StoredRun[] {
    const open = (id: string): StoredRun | undefined => {
      try {
        return StoredRun.find(id, runsDir);
      } catch (error) {
        if (!(error instanceof DamagedRecord)) throw error;
        onDamaged?.(error);
        return undefined;
      }
    };
    const ids = existsSync(runsDir) ? readdirSync(runsDir) : [];
    return ids.flatMap((id) => open(id) ?? []).sort((a, b) => b.manifest.createdAt - a.manifest.createdAt);
  }

  get id(): string {
    return this.manifest.id;
  }

  /** Opened on first use, since listing runs must not read every journal. */
  get journal(): Journal {
    return (this.openJournal ??= new Journal(this.path('journal.jsonl')));
  }

  /** The worker holds this lock for as long as it lives. */
  get lockPath(): string {
    return this.path('worker.lock');
  }

  /** The folder of the run's lanes on this machine. */
  get lanesPath(): string {
    return lanesPath(this.path(), this.manifest.root);
  }

  path(...path: string[]): string {
    return join(this.runsDir, this.id, ...path);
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

  save(): void {
    writeRecord(this.path('run.json'), toStoredManifest(this.manifest), { flush: true });
  }

  /** Defaults are applied here, so a setting that is newer than the run has its value too. */
  readSettings(): StoredSettings {
    const { files, flags } = readStored(this.path('settings.json'), storedSettingsSchema);
    return { files, flags, settings: withFlags(files, flags) };
  }

  saveSettings({ files, flags }: Pick<StoredSettings, 'files' | 'flags'>): void {
    writeRecord(this.path('settings.json'), { files, flags }, { flush: true });
  }
}
