import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { homePath } from '../../lib/config/home.js';
import type { Settings } from '../../lib/config/schema.js';
import { UsageError } from '../../lib/errors.js';
import { findProgram } from '../../lib/find-program.js';
import { CLI_VERSION } from './version.js';

export type BinarySettings = Pick<Settings, 'temporal_path'>;

export const cachedBinary = (cache = homePath('bin')): string => join(cache, `temporal-${CLI_VERSION}`);

/** The Temporal CLI, if it is on this machine. Downloads nothing. */
export function findBinary({ temporal_path }: BinarySettings, cache?: string): string | undefined {
  if (!temporal_path) {
    const onPath = findProgram('temporal');
    return onPath && isRecentEnough(onPath) ? onPath : findProgram(cachedBinary(cache));
  }
  const path = resolve(temporal_path.replace(/^~(?=\/)/, homedir()));
  if (findProgram(path)) return path;
  throw new UsageError(`temporal_path: ${path} is not a program. Point it at the Temporal CLI, or remove the setting.`);
}

/** Asks for the newest flag that we use, which came with 1.4. Some builds, conda-forge's too, do not know their version. */
const isRecentEnough = (binary: string): boolean =>
  spawnSync(binary, ['--disable-config-file', '--version'], { stdio: 'ignore', timeout: 30_000 }).status === 0;

export async function ensureBinary(settings: BinarySettings, cache?: string): Promise<string> {
  return findBinary(settings, cache) ?? (await import('./install.js')).installBinary(cachedBinary(cache));
}
