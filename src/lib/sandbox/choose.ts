// Finds the back end that works on this machine, by trying each.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { homePath } from '../config/home.js';
import type { Settings } from '../config/schema.js';
import { UsageError } from '../errors.js';
import { privateFolder } from '../files.js';
import { findProgram } from '../find-program.js';
import { oneLine } from '../text.js';
import { confine } from './confine.js';
import { buildPolicy } from './policy.js';
import { listTempFolders } from './temp-folders.js';
import type { SandboxBackend, SandboxBackendName } from './types.js';

/** Names the one back end to try, or is `optional` where work may go on without any, as in a disposable container. */
const VARIABLE = 'RALPH_SANDBOX';
const PROBE_TIMEOUT_MS = 30_000;

const FINDERS: Record<SandboxBackendName, (cache: string) => Promise<string | undefined>> = {
  async bubblewrap(cache) {
    const fetched = join(cache, 'bwrap');
    const found = findProgram('bwrap') ?? findProgram(fetched);
    return found ?? (await import('./install-bubblewrap.js')).installBubblewrap(fetched);
  },
  landlock: async () => findProgram('/usr/bin/perl') ?? findProgram('perl'),
  'sandbox-exec': async () => findProgram('/usr/bin/sandbox-exec'),
};

export class NoSandboxError extends UsageError {
  constructor(readonly failures: string[]) {
    const advice =
      process.platform === 'linux'
        ? 'Install bubblewrap and allow it user namespaces, or install Perl on Linux 5.19 or later for Landlock.'
        : 'One sandbox cannot start inside another.';
    const reasons = failures.map((failure) => `  ${failure}\n`).join('');
    super(`No sandbox works here.\n${reasons}${advice} Or give --no-sandbox, and agents can change all that you can.`);
  }
}

let search: Promise<SandboxBackend | NoSandboxError> | undefined;

/** The back end for this process's jobs. Undefined if the user does without; throws if they have not said so. */
export async function chooseSandboxBackend({ enabled }: Settings['sandbox']): Promise<SandboxBackend | undefined> {
  if (!enabled) return undefined;
  const found = await (search ??= findSandboxBackend());
  if (!(found instanceof NoSandboxError)) return found;
  if (process.env[VARIABLE] === 'optional') return undefined;
  throw found;
}

export const describeSandboxBackend = (backend: SandboxBackend | undefined): string =>
  backend ? `Sandbox: ${backend.name}` : 'Sandbox: none, so agents and checks can change all that you can.';

/** `cache` holds a bubblewrap that had to be fetched. */
export async function findSandboxBackend(
  names = namesToTry(),
  cache = homePath('bin'),
): Promise<SandboxBackend | NoSandboxError> {
  const failures: string[] = [];
  for (const name of names) {
    const program = await FINDERS[name](cache);
    if (!program) failures.push(`${name}: ${name === 'landlock' ? 'Perl' : 'it'} is not installed`);
    else {
      const failure = await probe({ name, program });
      if (!failure) return { name, program };
      failures.push(`${name}: ${failure}`);
    }
  }
  return new NoSandboxError(failures);
}

function namesToTry(): SandboxBackendName[] {
  const named = process.env[VARIABLE];
  if (!named || named === 'optional')
    return process.platform === 'darwin' ? ['sandbox-exec'] : ['bubblewrap', 'landlock'];
  if (Object.hasOwn(FINDERS, named)) return [named as SandboxBackendName];
  throw new UsageError(`${VARIABLE} must be ${Object.keys(FINDERS).join(', ')} or optional, not "${oneLine(named)}".`);
}

/** One write must succeed and one must fail. Gives what went wrong. */
async function probe(backend: SandboxBackend): Promise<string | undefined> {
  const folder = mkdtempSync(join(tmpdir(), 'ralph-probe-'));
  const [lane, checkout] = [privateFolder(join(folder, 'lane')), privateFolder(join(folder, 'checkout'))];
  const policy = buildPolicy({ workspace: lane, write: [lane], protect: [checkout] });
  try {
    const script = 'echo > allowed; echo > ../checkout/refused';
    const { argv, cwd, env } = confine({ argv: ['/bin/sh', '-c', script], cwd: lane, env: {} }, { backend, policy });
    const options = { cwd, env, stdin: 'ignore', reject: false, timeout: PROBE_TIMEOUT_MS } as const;
    const { stderr, exitCode } = await execa(argv[0], argv.slice(1), options);
    if (!existsSync(join(lane, 'allowed'))) return oneLine(stderr, 200) || `it ended with exit code ${exitCode}`;
    return existsSync(join(checkout, 'refused')) ? 'it let a forbidden write through' : undefined;
  } finally {
    for (const path of [folder, ...listTempFolders(lane)]) rmSync(path, { recursive: true, force: true });
  }
}
