import { copyFileSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa, ExecaError } from 'execa';
import { killOwned, ownerEnv } from '../../lib/process/kill-owned.js';
import { messageOf, UsageError } from '../../lib/errors.js';
import { privateFolder } from '../../lib/files.js';
import { withLock } from '../../lib/lock.js';
import { oneLine } from '../../lib/text.js';
import { findProgram } from '../../lib/find-program.js';
import { CLI_VERSION } from './version.js';

const TIMEOUT_MS = 10 * 60_000;

interface Source {
  name: string;
  /** Returns the path of the binary, somewhere in the folder. */
  fetch(folder: string): Promise<string>;
}

/** The binary appears at `target` whole and tried, or not at all. */
export function installBinary(target: string, site = 'https://temporal.download'): Promise<string> {
  return withLock(`${target}.lock`, async () => {
    if (findProgram(target)) return target;
    const work = `${target}.partial`;
    // An install that was killed may have left its tool running.
    await killOwned(work);
    const env = { ...process.env, ...ownerEnv(work) };
    const failures: string[] = [];
    for (const source of [...condaSources(env), downloadSource(site, env)]) {
      console.error(`Getting the Temporal CLI ${CLI_VERSION} from ${source.name}, once.`);
      try {
        const fetched = await source.fetch(mkdtempSync(join(privateFolder(work), 'source-')));
        // A copy, since conda may link to its own cache.
        const copy = join(work, 'temporal');
        copyFileSync(fetched, copy);
        await execa(copy, ['--version'], { env, timeout: 60_000 });
        renameSync(copy, target);
        return target;
      } catch (error) {
        failures.push(`  ${source.name}: ${oneLine(causeOf(error), 300)}`);
      } finally {
        rmSync(work, { recursive: true, force: true });
      }
    }
    throw new UsageError(
      `Cannot get the Temporal CLI.\n${failures.join('\n')}\n` +
        'Install it (https://docs.temporal.io/cli) on PATH, set temporal_path, or set TEMPORAL_ADDRESS to use a cluster.',
    );
  });
}

const condaSources = (env: NodeJS.ProcessEnv): Source[] =>
  ['micromamba', 'mamba', 'conda']
    .flatMap((name) => findProgram(name) ?? [])
    .map((tool) => ({
      name: `conda-forge with ${basename(tool)}`,
      async fetch(folder) {
        const prefix = join(folder, 'prefix');
        const channel = ['--override-channels', '--channel', 'conda-forge'];
        await execa(
          tool,
          ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, `temporalio-cli=${CLI_VERSION}`],
          {
            env,
            stdin: 'ignore',
            timeout: TIMEOUT_MS,
          },
        );
        return join(prefix, 'bin', 'temporal');
      },
    }));

const downloadSource = (site: string, env: NodeJS.ProcessEnv): Source => ({
  name: site,
  async fetch(folder) {
    const arch = process.arch === 'x64' ? 'amd64' : process.arch;
    const response = await fetch(`${site}/cli/archive/v${CLI_VERSION}?platform=${process.platform}&arch=${arch}`, {
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    await execa('tar', ['-xzf', '-', '-C', folder, 'temporal'], {
      env,
      input: Buffer.from(await response.arrayBuffer()),
    });
    return join(folder, 'temporal');
  },
});

function causeOf(error: unknown): string {
  if (error instanceof ExecaError) return String(error.stderr || error.shortMessage).slice(-300);
  return messageOf((error as Error).cause ?? error);
}
