// Entries that were left on the remote by a machine with no way to Temporal. Whoever has one sends them on.
import * as z from 'zod';
import type { StoredRun } from '../store.js';
import type { Mirror } from './mirror.js';
import { sharedEntrySchema, type SharedEntry } from './shared-entry.js';

/** Version 0.1.0 left every entry on the remote, under `journal/`. `clock` puts each after those that it had seen. */
const oldEntrySchema = sharedEntrySchema.omit({ id: true }).extend({ index: z.number(), clock: z.number() });

export class Inbox {
  private known = { commits: '', entries: [] as SharedEntry[] };

  constructor(
    private readonly run: StoredRun,
    private readonly mirror: Mirror,
  ) {}

  /** Also those that have been sent on already. */
  async read(): Promise<SharedEntry[]> {
    const [old, left] = [await this.mirror.listUnder('journal'), await this.mirror.listUnder('inbox')];
    const commits = String([old, left]);
    if (commits === this.known.commits) return this.known.entries;
    const { remote } = this.mirror;
    const entries = [
      ...(await remote.readRecords(old, oldEntrySchema))
        .sort((a, b) => a.clock - b.clock)
        .map(({ machine, index, events, tails }) => ({ id: `${machine}.${index}`, machine, events, tails })),
      ...(await this.readInTurn(left)),
    ];
    this.known = { commits, entries };
    return entries;
  }

  async leave(entries: SharedEntry[]): Promise<void> {
    const commit = await this.mirror.remote.writeRecord(entries);
    // Refs are listed by name, so the count keeps one clone's commands in the order in which they were given.
    const count = String((await this.mirror.listUnder('inbox')).length).padStart(6, '0');
    const ref = this.run.ref('inbox', `${count}-${commit.slice(0, 12)}`);
    await this.mirror.remote.push(`${commit}:${ref}`);
    await this.mirror.set(ref, commit);
  }

  private async readInTurn(commits: string[]): Promise<SharedEntry[]> {
    const entries = [];
    for (const commit of commits) entries.push(...(await this.mirror.remote.readRecords([commit], sharedEntrySchema)));
    return entries;
  }
}
