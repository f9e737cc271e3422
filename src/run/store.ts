import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { homePath, lanesPath } from '../lib/config/home.js';
import type { RawSettings, Settings } from '../lib/config/schema.js';
import { withFlags } from '../lib/config/settings.js';
import { UsageError } from '../lib/errors.js';
import { readIfThere, readRecord, writeRecord } from '../lib/files.js';
import { manifestSchema, toStoredManifest, type Manifest } from './manifest.js';
import { RunFolder } from './run-folder.js';

export interface StoredSettings {
  files: RawSettings;
  flags: RawSettings;
  settings: Settings;
}

const rawSettings = z.record(z.string(), z.unknown()).default({});
const storedSettingsSchema = z.object({ files: rawSettings, flags: rawSettings });

/** A file of one run cannot be read. Other runs are not affected. */
export class DamagedRecord extends UsageError {}

export class DamagedManifest extends DamagedRecord {
  constructor(readonly folder: RunFolder) {
    super(
      `${folder.path('run.json')} is damaged, so that run cannot be opened. What it landed is safe in git, and ` +
        `\`ralph-temporal start\` begins a new run from there. \`ralph-temporal clean ${folder.id}\` removes the old one.`,
    );
  }
}

function readOrThrow<T>(read: () => T, damage: () => DamagedRecord): T {
  try {
    return read();
  } catch (error) {
    throw [SyntaxError, z.ZodError, UsageError].some((kind) => error instanceof kind) ? damage() : error;
  }
}

export const isRunId = (id: string): boolean => /^\w[\w-]*$/.test(id);

/** A run whose manifest could be read. */
export class StoredRun extends RunFolder {
  /** A worker asks for its settings at every step, and they rarely change. */
  private lastSettings?: { text: string; parsed: StoredSettings };

  constructor(
    readonly manifest: Manifest,
    runsDir = homePath('runs'),
  ) {
    super(manifest.id, runsDir);
  }

  static find(id: string, runsDir = homePath('runs')): StoredRun | undefined {
    const path = join(runsDir, id, 'run.json');
    if (!isRunId(id) || !existsSync(path)) return undefined;
    return readOrThrow(
      () => new StoredRun(manifestSchema.parse(readRecord(path)), runsDir),
      () => new DamagedManifest(new RunFolder(id, runsDir)),
    );
  }

  /** Newest first. A run whose manifest is damaged is left out, and handed to `onDamaged`. */
  static all(runsDir = homePath('runs'), onDamaged?: (error: DamagedManifest) => void): StoredRun[] {
    const open = (id: string): StoredRun | undefined => {
      try {
        return StoredRun.find(id, runsDir);
      } catch (error) {
        if (!(error instanceof DamagedManifest)) throw error;
        onDamaged?.(error);
        return undefined;
      }
    };
    const ids = existsSync(runsDir) ? readdirSync(runsDir) : [];
    return ids.flatMap((id) => open(id) ?? []).sort((a, b) => b.manifest.createdAt - a.manifest.createdAt);
  }

  /** The folder of the run's lanes on this machine. */
  get lanesPath(): string {
    return lanesPath(this.path(), this.manifest.root);
  }

  save(): void {
    writeRecord(this.path('run.json'), toStoredManifest(this.manifest), { flush: true });
  }

  /** Defaults are applied here, so a setting that is newer than the run has its value too. */
  readSettings(): StoredSettings {
    const path = this.path('settings.json');
    // The flags may have held a budget, so only the user may decide to go on without them.
    const hint = "Remove it, and give the run's flags again to `ralph-temporal resume`.";
    return readOrThrow(
      () => {
        const text = readIfThere(path)?.toString() ?? '{}';
        if (this.lastSettings?.text !== text) {
          const { files, flags } = storedSettingsSchema.parse(JSON.parse(text));
          this.lastSettings = { text, parsed: { files, flags, settings: withFlags(files, flags) } };
        }
        return structuredClone(this.lastSettings.parsed);
      },
      () => new DamagedRecord(`${path} is damaged. ${hint}`),
    );
  }

  saveSettings({ files, flags }: Pick<StoredSettings, 'files' | 'flags'>): void {
    writeRecord(this.path('settings.json'), { files, flags }, { flush: true });
  }
}
