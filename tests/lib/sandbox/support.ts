import { join } from 'node:path';
import { runJob } from '../../../src/lib/process/job.js';
import type { JobSpec } from '../../../src/lib/process/types.js';
import { buildPolicy, type PolicyRequest } from '../../../src/lib/sandbox/policy.js';
import type { SandboxBackend, Sandbox } from '../../../src/lib/sandbox/types.js';
import { tempFolder, writeFiles } from '../../support/folders.js';

/** An environment that asks for a back end of the other system. */
export const NONE_WORKS = { RALPH_SANDBOX: process.platform === 'linux' ? 'sandbox-exec' : 'landlock' };

const environment = { ...process.env };

export function restoreEnvironment(): void {
  process.env = { ...environment };
}

/** A home, a checkout and a run with two lanes. This process takes them for its own, until `restoreEnvironment`. */
export class Machine {
  readonly base = tempFolder();
  readonly home = writeFiles(join(this.base, 'home'), {
    '.ssh/id_ed25519': 'secret',
    '.ssh/id_ed25519.pub': 'public',
    '.ssh/known_hosts': 'hosts',
    '.aws/credentials': 'secret',
    '.git-credentials': 'secret',
    '.npmrc': '',
    'photos/one': 'photo',
  });
  readonly checkout = writeFiles(join(this.base, 'app'), { 'prd.json': 'plan', '.git/HEAD': 'head' });
  readonly run = writeFiles(join(this.base, 'state/runs/1'), {
    'journal.jsonl': 'journal',
    'logs/T1/1.log': 'log',
    'lanes/2/file': 'other',
  });
  readonly lane = writeFiles(join(this.run, 'lanes/1'), { file: 'own' });
  readonly notes = writeFiles(join(this.run, 'notes'), {});

  constructor(private readonly backend: SandboxBackend) {
    process.env = {
      PATH: environment.PATH,
      HOME: this.home,
      RALPH_HOME: join(this.base, 'state'),
      TMPDIR: tempFolder(),
    };
  }

  job(script: string, changes: Partial<PolicyRequest> = {}): JobSpec & { sandbox: Sandbox } {
    const { base, checkout, run, lane, notes, backend } = this;
    const request = { workspace: lane, write: [lane, notes], read: [join(run, 'logs/T1')], protect: [checkout] };
    return {
      folder: join(run, 'job'),
      owner: run,
      argv: ['sh', '-c', script],
      cwd: lane,
      env: { ...process.env, NODE: process.execPath, BASE: base, CHECKOUT: checkout, RUN: run, NOTES: notes },
      timeoutMs: 60_000,
      log: join(run, 'job.log'),
      secrets: [],
      sandbox: { backend, policy: buildPolicy({ ...request, ...changes }) },
    };
  }

  /** Runs the commands in one sandbox, and gives those that failed. */
  async refused(commands: string[], changes: Partial<PolicyRequest> = {}): Promise<string[]> {
    const lines = commands.map((command, index) => `(${command}) > /dev/null 2>&1 || echo ${index}`);
    const { exitCode, tail } = await runJob(this.job(lines.join('\n'), changes));
    if (exitCode !== 0) throw new Error(`The sandbox did not start: ${tail}`);
    return commands.filter((_, index) => tail.split('\n').includes(String(index)));
  }
}
