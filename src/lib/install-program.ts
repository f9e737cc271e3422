import { copyFileSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa, ExecaError } from 'execa';
import { messageOf } from './errors.js';
import { privateFolder } from './files.js';
import { findProgram } from './find-program.js';
import { withLock } from './lock.js';
import { killOwned, ownerEnv } from './process/kill-owned.js';
import { oneLine } from './text.js';

export const FETCH_TIMEOUT_MS = 10 * 60_000;

export interface Download {
  name: string;
  /** Returns the path of the binary, somewhere in the folder. */
  fetch(folder: string, env: NodeJS.ProcessEnv): Promise<string>;
}

/** The binary appears at `target` whole and tried, or not at all. Then this gives why each source failed. */
export function installProgram(title: string, target: string, sources: Download[]): Promise<string[] | undefined> {
  return withLock(`${target}.lock`, async () => {
    if (findProgram(target)) return undefined;
    const work = `${target}.partial`;
    // An install that was killed may have left its tool running.
    await killOwned(work);
    const env = { ...process.env, ...ownerEnv(work) };
    const failures: string[] = [];
    for (const source of sources) {
      console.error(`Getting ${title} from ${source.name}, once.`);
      try {
        const fetched = await source.fetch(mkdtempSync(join(privateFolder(work), 'source-')), env);
        // A copy, since conda may link to its own cache.
        const copy = join(work, basename(fetched));
        copyFileSync(fetched, copy);
        await execa(copy, ['--version'], { env, timeout: 60_000 });
        renameSync(copy, target);
        return undefined;
      } catch (error) {
        failures.push(`${source.name}: ${oneLine(causeOf(error), 300)}`);
      } finally {
        rmSync(work, { recursive: true, force: true });
      }
    }
    return failures;
  });
}

export const condaSources = (spec: string, program: string): Download[] =>
  ['micromamba', 'mamba', 'conda']
    .flatMap((name) => findProgram(name) ?? [])
    .map((tool) => ({
      name: `conda-forge with ${basename(tool)}`,
      async fetch(folder, env) {
        const prefix = join(folder, 'prefix');
        const channel = ['--override-channels', '--channel', 'conda-forge'];
        const args = ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, spec];
        await execa(tool, args, { env, stdin: 'ignore', timeout: FETCH_TIMEOUT_MS });
        return join(prefix, 'bin', program);
      },
    }));

function causeOf(error: unknown): string {
  if (error instanceof ExecaError) return String(error.stderr || error.shortMessage).slice(-300);
  return messageOf((error as Error).cause ?? error);
}
