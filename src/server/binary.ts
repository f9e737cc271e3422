import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import { homePath } from '../config/home.js';
import type { Settings } from '../config/schema.js';
import { UsageError } from '../support/errors.js';

/** Pinned, because the server never migrates its database. */
export const CLI_VERSION = '1.7.0';

export type BinarySettings = Pick<Settings, 'temporal_path'>;

export const cachedBinary = (cache = homePath('bin')): string => join(cache, `temporal-${CLI_VERSION}`);

/** The Temporal CLI, if it is on this machine. Downloads nothing. */
export function findBinary({ temporal_path }: BinarySettings, cache?: string): string | undefined {
  if (!temporal_path) return onPath('temporal') ?? [cachedBinary(cache)].find(isProgram);
  const path = resolve(temporal_path.replace(/^~(?=\/)/, homedir()));
  if (isProgram(path)) return path;
  throw new UsageError(`temporal_path: ${path} is not a program. Point it at the Temporal CLI, or remove the setting.`);
}

export async function ensureBinary(settings: BinarySettings, cache?: string): Promise<string> {
  return findBinary(settings, cache) ?? (await import('./install.js')).installBinary(cachedBinary(cache));
}

/** Relative entries are skipped: they would run a file of whichever repository we are in. */
export const onPath = (name: string): string | undefined =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .filter(isAbsolute)
    .map((folder) => join(folder, name))
    .find(isProgram);

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
