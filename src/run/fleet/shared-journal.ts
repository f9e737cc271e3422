import { UsageError } from '../../lib/errors.js';
import type { StoredRun } from '../store.js';
import type { LogPage, MessageLogs } from './message-log.js';
import { SigningKey, unseal } from './messages.js';
import type { Mirror } from './mirror.js';
import { hasEnded, readSegments, writeSegment } from './segments.js';
import { needsNoAuthority, type SharedEntry } from './shared-entry.js';

/** Temporal takes 2 MB in a signal. This is counted before compression. */
const MESSAGE_BYTES = 1_000_000;

/** The one order of a run's entries: the stored segments, and then the open one. Callers take turns. */
export class SharedJournal {
  /** By id, in order, as of the last `read`. */
  entries = new Map<string, SharedEntry>();
  /** The open segment, unless Temporal has none. */
  log?: LogPage;
  private stored: { head?: string; secret?: string; entries: SharedEntry[] } = { entries: [] };
  private signingKey?: SigningKey;

  constructor(
    private readonly run: StoredRun,
    private readonly mirror: Mirror,
    private readonly logs: MessageLogs,
  ) {}

  get isBegun(): boolean {
    return this.stored.head !== undefined;
  }

  /** False once a run has ended. What is added then goes straight to the remote. */
  get expectsLog(): boolean {
    return this.stored.secret !== undefined;
  }

  get shouldClose(): boolean {
    return Boolean(this.log?.isFull) || hasEnded([...this.entries.values()]);
  }

  /** Takes the stored segments from the mirror, and gives whether there were new ones. */
  async readStored(): Promise<boolean> {
    const head = await this.mirror.get(this.run.ref('segments'));
    if (!head || head === this.stored.head) return false;
    const segments = await readSegments(this.mirror.remote.git, head);
    this.stored = { head, secret: segments.at(-1)?.secret, entries: segments.flatMap(({ entries }) => entries) };
    this.forgetLog();
    return true;
  }

  async readLog(): Promise<void> {
    const { secret } = this.stored;
    if (!secret) return;
    const page = await this.logs.read(this.logName, this.log);
    if (this.log && page?.execution !== this.log.execution) this.forgetLog();
    if (!page) return;
    for (const message of page.messages) {
      const { signer = '', entries = [] } = unseal(message, { secret, execution: page.execution }) ?? {};
      const isTrusted = entries.every(needsNoAuthority) || (await this.isOnRemote(signer));
      this.add(isTrusted ? entries : entries.filter(needsNoAuthority));
    }
    this.log = { ...page, messages: [] };
  }

  /** Whoever may push has authority. The key is pushed before it signs anything, so every reader judges alike. */
  async pushKey(): Promise<void> {
    const ref = this.keyRef;
    if (await this.mirror.get(ref)) return;
    await this.mirror.remote.push(`+${this.run.manifest.base}:${ref}`);
    await this.mirror.set(ref, this.run.manifest.base);
  }

  get keyRef(): string {
    return this.run.ref('keys', this.key.name);
  }

  /** Sends as many as fit in one message. Only the next `readLog` tells whether they have their place. */
  async send(entries: SharedEntry[]): Promise<void> {
    const [secret, execution] = [this.stored.secret, this.log?.execution];
    if (!secret || !execution) return;
    let bytes = 0;
    const fitting = entries.filter((entry, place) => (bytes += JSON.stringify(entry).length) < MESSAGE_BYTES || !place);
    await this.logs.send(this.logName, execution, this.key.seal(fitting, { secret, execution }));
  }

  async openLog(): Promise<void> {
    if (this.expectsLog) await this.logs.open(this.logName);
  }

  async closeLog(): Promise<void> {
    if (this.expectsLog) await this.logs.close(this.logName);
  }

  /** Stores the entries of a log that is closed, and then `more`. False if another machine has stored it first. */
  async storeSegment(more: SharedEntry[]): Promise<boolean> {
    const { remote } = this.mirror;
    const [ref, parent] = [this.run.ref('segments'), this.stored.head];
    const all = [...this.entries.values(), ...more];
    if (this.mirror.isMissing) throw new UsageError(`Run ${this.run.id} has been removed from origin.`);
    const entries = all.slice(this.stored.entries.length);
    const commit = await writeSegment(remote.git, entries, { parent, isLast: hasEnded(all) });
    try {
      await remote.push(`--force-with-lease=${ref}:${parent ?? ''}`, `${commit}:${ref}`);
    } catch (error) {
      await this.mirror.fetchIfChanged();
      if ((await this.mirror.get(ref)) === parent) throw error;
      return false;
    }
    await this.mirror.set(ref, commit);
    await this.readStored();
    return true;
  }

  private get logName(): string {
    return `ralph-journal-${this.run.id}-${this.stored.head?.slice(0, 12)}`;
  }

  private get key(): SigningKey {
    return (this.signingKey ??= new SigningKey(this.run.path('signing-key.json')));
  }

  private async isOnRemote(signer: string): Promise<boolean> {
    const ref = this.run.ref('keys', signer);
    if (!(await this.mirror.get(ref))) await this.mirror.fetchIfChanged();
    return Boolean(await this.mirror.get(ref));
  }

  private forgetLog(): void {
    this.log = undefined;
    this.entries = new Map();
    this.add(this.stored.entries);
  }

  private add(entries: SharedEntry[]): void {
    for (const entry of entries) if (!this.entries.has(entry.id)) this.entries.set(entry.id, entry);
  }
}
