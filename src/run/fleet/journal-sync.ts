// Each machine appends to a journal ref of its own, so no push ever races another, and reads those of the rest.
import { randomBytes } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { Mutex } from 'async-mutex';
import * as z from 'zod';
import { privateFolder, readIfThere, readRecord, writeRecord } from '../../lib/files.js';
import { withLock } from '../../lib/lock.js';
import { slug } from '../../lib/text.js';
import { listRefs } from '../../workspace/git/git.js';
import { storedEventSchema, type EventBody, type RunEvent } from '../events.js';
import type { StoredRun } from '../store.js';
import { Remote } from './remote.js';

const TAIL_BYTES = 8000;

const sharedEntrySchema = z.object({
  machine: z.string(),
  index: z.number(),
  /** How many entries its machine had when it wrote this one, which puts every effect after its cause. */
  clock: z.number(),
  events: z.array(storedEventSchema),
  /** The ends of the logs that its events close, by path. */
  tails: z.record(z.string(), z.string()),
});
type SharedEntry = z.output<typeof sharedEntrySchema>;

export class JournalSync {
  readonly remote: Remote;
  readonly machine: string;
  /** Where the remote's copy of the run's branch is fetched to. */
  readonly branchRef: string;
  private readonly mutex = new Mutex();
  private heads = new Map<string, string>();
  private pushed = 0;

  constructor(
    private readonly run: StoredRun,
    timeoutMs?: number,
  ) {
    this.remote = new Remote(run.manifest.root, timeoutMs);
    this.branchRef = `refs/ralph-origin/${run.id}/branch`;
    this.machine =
      readRecord<string>(run.path('machine.json')) ??
      `${slug(hostname(), 20) || 'machine'}-${randomBytes(3).toString('hex')}`;
    writeRecord(run.path('machine.json'), this.machine);
  }

  /** For whatever reads or moves the run's refs. Other commands on this machine share them. */
  exclusively<T>(action: () => Promise<T>): Promise<T> {
    return this.mutex.runExclusive(() => withLock(this.run.path('exchange.lock'), action));
  }

  pull(): Promise<void> {
    const { run } = this;
    return this.exclusively(async () => {
      // As a pattern, a branch that was deleted is no error.
      await this.remote.fetch(
        `+${run.ref('*')}:${run.ref('*')}`,
        `+refs/heads/${run.manifest.branch}*:${this.branchRef}*`,
      );
      await this.importEntries();
    });
  }

  /** The events enter the journal only once the remote has them, so what fails now cannot take effect later. */
  push(...bodies: EventBody[]): Promise<void> {
    return this.exclusively(async () => {
      const { journal } = this.run;
      journal.refresh();
      if (!bodies.length && this.ownEntries().length === this.pushed) return;
      await this.importEntries();
      const added = bodies.length ? [{ events: bodies.map((body) => ({ ...body, at: Date.now() })) }] : [];
      const entries = [...this.ownEntries(), ...added.map(({ events }) => ({ events, clock: journal.entries.length }))]
        .map((entry, index) => ({ ...entry, index }))
        .slice(this.pushed);
      if (!entries.length) return;
      const ref = this.run.ref('journal', this.machine);
      const shared = entries.map((entry): SharedEntry => ({
        ...entry,
        machine: this.machine,
        tails: this.readLogTails(entry.events),
      }));
      const commit = await this.remote.writeRecord(shared, this.heads.get(ref));
      await this.remote.push(`+${commit}:${ref}`);
      await this.remote.git.run(['update-ref', ref, commit]);
      this.heads.set(ref, commit);
      this.pushed += entries.length;
      journal.appendEntries(added);
    });
  }

  private ownEntries(): Pick<SharedEntry, 'events' | 'clock'>[] {
    return this.run.journal.entries.flatMap(({ from, events }, clock) => (from ? [] : [{ events, clock }]));
  }

  private async importEntries(): Promise<void> {
    const heads = await listRefs(this.remote.git, this.run.ref('journal'));
    const moved = [...heads].filter(([ref, commit]) => this.heads.get(ref) !== commit).map(([, commit]) => commit);
    if (!moved.length) return;
    const shared = await this.remote.readRecords(
      [...moved, ...[...this.heads.values()].map((commit) => `^${commit}`)],
      sharedEntrySchema,
    );
    this.heads = heads;

    const { journal } = this.run;
    journal.refresh();
    const known = new Map(journal.entries.flatMap(({ from }) => (from ? [[from.machine, from.index]] : [])));
    // A kill may have come between pushing an entry and keeping it.
    known.set(this.machine, this.ownEntries().length - 1);
    for (const { machine, index } of shared)
      if (machine === this.machine) this.pushed = Math.max(this.pushed, index + 1);
    const news = shared
      .filter(({ machine, index }) => index > (known.get(machine) ?? -1))
      .sort((a, b) => a.clock - b.clock);
    for (const [log, tail] of news.flatMap(({ tails }) => Object.entries(tails))) this.keepTail(log, tail);
    journal.appendEntries(
      news.map(({ events, machine, index }) => ({
        events,
        from: machine === this.machine ? undefined : { machine, index },
      })),
    );
  }

  private readLogTails(events: RunEvent[]): Record<string, string> {
    const logs = events.flatMap((event) => {
      if (event.type === 'agent-ended') return [event.log];
      const results = event.type === 'checked' ? event.results : [];
      return [...results, 'failure' in event ? event.failure : undefined].flatMap((source) => source?.log ?? []);
    });
    return Object.fromEntries(
      logs.flatMap((log) => {
        const tail = readIfThere(this.run.path(log))?.subarray(-TAIL_BYTES).toString();
        return tail === undefined ? [] : [[log, tail]];
      }),
    );
  }

  private keepTail(log: string, tail: string): void {
    const path = this.run.path(log);
    if (!path.startsWith(this.run.path('logs/')) || existsSync(path)) return;
    privateFolder(dirname(path));
    writeFileSync(path, tail, { mode: 0o600 });
  }
}
