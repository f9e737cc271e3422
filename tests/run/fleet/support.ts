// Machines that share a run through a real remote and the real server, all in the test's own process.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { afterAll, beforeAll } from '@jest/globals';
import { Client, Connection } from '@temporalio/client';
import { execaSync } from 'execa';
import { JournalSync } from '../../../src/run/fleet/journal-sync.js';
import { StoredRun } from '../../../src/run/store.js';
import { TemporalLogs } from '../../../src/temporal/message-logs.js';
import { tempFolder } from '../../support/folders.js';
import { outline, planRead, RUN_STARTED } from '../events.js';

export let client: Client;
beforeAll(async () => {
  client = new Client({ connection: await Connection.connect({ address: process.env.RALPH_TEST_TEMPORAL_ADDRESS }) });
});
afterAll(() => client.connection.close());

export const git = (cwd: string, ...args: string[]): string =>
  execaSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], { cwd }).stdout;

export const ENDED = { type: 'run-ended', ending: { kind: 'stopped', message: 'Stopped.', done: 0, total: 2 } };

export class SharedRun {
  readonly folder = tempFolder();
  readonly origin = join(this.folder, 'origin.git');
  readonly id = randomUUID();
  readonly base: string;

  /** A log is closed once it has `mostEvents`. */
  constructor(private readonly mostEvents?: number) {
    git(this.folder, 'init', '-q', '--bare', '-b', 'main', this.origin);
    this.base = git(
      this.origin,
      'commit-tree',
      '-m',
      'Begin',
      git(this.origin, 'hash-object', '-wt', 'tree', '/dev/null'),
    );
    git(this.origin, 'update-ref', 'refs/heads/main', this.base);
  }

  /** Gives the machine that began the run. */
  async begin(): Promise<Machine> {
    const laptop = this.join('laptop');
    laptop.run.journal.append(RUN_STARTED, planRead(outline('A'), outline('B')));
    git(laptop.run.manifest.root, 'update-ref', laptop.run.ref('tip'), this.base);
    await laptop.sync.publishRun();
    await laptop.sync.shared.readStored();
    await laptop.sync.shared.openLog();
    await laptop.sync.sync();
    return laptop;
  }

  join(machine: string, { isWorker = false, hasTemporal = true } = {}): Machine {
    const root = join(this.folder, `${machine}.git`);
    git(this.folder, 'clone', '-q', '--bare', '--template=', this.origin, root);
    const planPaths = { plan: 'prd.json', progress: 'progress.txt', autoCommitted: [] };
    const names = { workflowId: this.id, taskQueue: this.id, name: 'Sample', repositoryName: 'app', branch: 'work' };
    const manifest = { ...names, id: this.id, createdAt: 0, root, folder: '', base: this.base, planPaths, fleet: true };
    const runsDir = join(this.folder, machine);
    const logs = new TemporalLogs(
      async () => (hasTemporal ? client : Promise.reject(new Error('No route'))),
      this.mostEvents,
    );
    const open = (): Machine => {
      const run = new StoredRun(manifest, runsDir);
      return { run, sync: new JournalSync(run, { machine, logs, isWorker }), restart: open };
    };
    const opened = open();
    opened.run.save();
    return opened;
  }

  /** The workflow id of the open segment. */
  get logName(): string {
    return `ralph-journal-${this.id}-${git(this.origin, 'rev-parse', `refs/ralph/${this.id}/segments`).slice(0, 12)}`;
  }
}

export interface Machine {
  run: StoredRun;
  sync: JournalSync;
  restart(): Machine;
}

export const listEvents = ({ run }: Machine) => run.journal.entries.flatMap(({ events }) => events);
export const listGuidance = ({ run }: Machine): string[] => run.journal.state.steering.map(({ text }) => text);
export const steer = (text: string) => ({ type: 'steered', text });
