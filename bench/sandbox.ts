// What the sandbox adds to each process: working out the policy, and starting inside it.
import { join } from 'node:path';
import { listStatePaths } from '../src/agents/state-paths.js';
import { homePath } from '../src/lib/config/home.js';
import { runJob } from '../src/lib/process/job.js';
import { findSandboxBackend, NoSandboxError } from '../src/lib/sandbox/choose.js';
import { buildPolicy } from '../src/lib/sandbox/policy.js';
import type { SandboxBackend } from '../src/lib/sandbox/types.js';
import { tempFolder, writeFiles } from '../tests/support/folders.js';
import { BACKEND_NAMES } from '../tests/support/sandbox.js';
import { atMost, median } from './measure.js';
import type { Row } from './row.js';

const PAIRS = 101;

async function timeJob(lane: string, checkout: string, backend?: SandboxBackend): Promise<number> {
  const begun = performance.now();
  const sandbox = backend && {
    backend,
    policy: buildPolicy({
      workspace: lane,
      write: [lane],
      protect: [checkout],
      agents: listStatePaths({ tool: 'claude' }),
    }),
  };
  const folder = homePath('bench-job');
  const job = { folder, owner: folder, cwd: lane, env: process.env, timeoutMs: 60_000, log: join(folder, 'log') };
  const { exitCode, tail } = await runJob({ ...job, argv: ['sh', '-c', ':'], secrets: [], sandbox });
  if (exitCode !== 0) throw new Error(`The job failed: ${tail}`);
  return performance.now() - begun;
}

export async function benchSandbox(): Promise<Row[]> {
  const { HOME } = process.env;
  const home = (process.env.HOME = writeFiles(tempFolder(), { '.ssh/config': '', '.aws/config': '', '.netrc': '' }));
  const [lane, checkout] = [writeFiles(homePath('bench-lane'), {}), writeFiles(join(home, 'app'), {})];
  const rows: Row[] = [];
  for (const name of BACKEND_NAMES) {
    const backend = await findSandboxBackend([name]);
    const title = `Added to each process by ${name}`;
    if (backend instanceof NoSandboxError) {
      rows.push({ name: title, value: 'it does not work here' });
      continue;
    }
    const extra: number[] = [];
    while (extra.length < PAIRS) extra.push((await timeJob(lane, checkout, backend)) - (await timeJob(lane, checkout)));
    rows.push(atMost(title, median(extra), 20, ' ms'));
  }
  process.env.HOME = HOME;
  return rows;
}
