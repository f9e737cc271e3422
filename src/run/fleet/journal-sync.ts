// Keeps this machine's journal a copy of the one that the fleet shares, and gives new entries their place in that.
import { Mutex } from 'async-mutex';
import { coalesce } from '../../lib/coalesce.js';
import { withLock } from '../../lib/lock.js';
import type { EventBody, RunEvent } from '../events.js';
import { toStoredManifest } from '../manifest.js';
import type { StoredRun } from '../store.js';
import { Inbox } from './inbox.js';
import type { MessageLogs } from './message-log.js';
import { Mirror } from './mirror.js';
import { Outbox } from './outbox.js';
import { CredentialsRefused, manifestRef, Remote, Unreachable } from './remote.js';
import { writeSegment } from './segments.js';
import { keepLogTails, needsNoAuthority, toSharedEntry, type SharedEntry } from './shared-entry.js';
import { SharedJournal } from './shared-journal.js';

/** While a worker waits for the remote it keeps its tasks. After this long, another may have better luck. */
const OUTAGE_TIMEOUT_MS = 60_000;
/** Each step follows a change by another machine or makes one, so only a log that is tampered with needs more. */
const MOST_STEPS = 100;

const PUSHES = new Set(['stacked', 'landed', 'tip-moved', 'published', 'merge-prepared']);
const followsPush = (event: RunEvent): boolean =>
  PUSHES.has(event.type) || (event.type === 'agent-ended' && event.work !== undefined);
/** The user may have pushed to the branch just before these. */
const MAY_FOLLOW_PUSH = new Set(['run-started', 'done-by-hand', 'retried', 'approved', 'resumed', 'merge-requested']);

export interface SyncOptions {
  machine: string;
  logs: MessageLogs;
  /** What a worker appends to its journal is sent on, and a worker waits for the remote. */
  isWorker: boolean;
}

/** What one exchange has done so far. */
interface Exchange {
  given: SharedEntry[];
  hasSent?: boolean;
  refusal?: CredentialsRefused;
  outage?: Unreachable;
}

export class JournalSync {
  readonly remote: Remote;
  readonly mirror: Mirror;
  readonly shared: SharedJournal;
  private readonly inbox: Inbox;
  private readonly outbox?: Outbox;
  private readonly mutex = new Mutex();

  constructor(
    private readonly run: StoredRun,
    private readonly options: SyncOptions,
  ) {
    this.remote = new Remote(run.manifest.root, options.isWorker ? OUTAGE_TIMEOUT_MS : 0);
    this.mirror = new Mirror(run, this.remote);
    this.shared = new SharedJournal(run, this.mirror, options.logs);
    this.inbox = new Inbox(run, this.mirror);
    if (options.isWorker) run.journal.divertTo((this.outbox = new Outbox(run, options.machine)));
  }

  get hasUnsent(): boolean {
    return Boolean(this.outbox?.entries.length);
  }

  /** For whatever reads or moves the run's refs. Other commands on this machine share them. */
  exclusively<T>(action: () => Promise<T>): Promise<T> {
    return this.mutex.runExclusive(() => withLock(this.run.path('exchange.lock'), action));
  }

  /** Sends what waits here, and takes in what others have recorded. */
  readonly sync: () => Promise<void> = coalesce<never>(async () => {
    const { outage } = await this.exchange([]);
    if (outage) throw outage;
  });

  /** False if the events were left on the remote for a worker to send on. If this fails, nothing here sends them later. */
  send(...bodies: EventBody[]): Promise<boolean> {
    return this.sendEntry(bodies);
  }

  /** However many machines send an entry under one `id`, it counts once. */
  async sendEntry(bodies: EventBody[], id?: string): Promise<boolean> {
    const events = bodies.map((body) => ({ ...body, at: Date.now() }));
    const entry = toSharedEntry(this.run, this.options.machine, events, id);
    await this.exchange([entry]);
    return this.shared.entries.has(entry.id);
  }

  /** Pushes a new run, with the journal that this clone has begun for it. All of it arrives or none. */
  async publishRun(): Promise<void> {
    const { run, remote, mirror, shared, options } = this;
    const { manifest, journal } = run;
    const tip = await remote.git.run(['rev-parse', run.ref('tip')]);
    const entries = journal.entries.map(({ id, events }) => toSharedEntry(run, options.machine, events, id));
    const refs = new Map([
      [run.ref('tip'), tip],
      [manifestRef(run.id), await remote.writeRecord([toStoredManifest({ ...manifest, root: '' })])],
      [run.ref('segments'), await writeSegment(remote.git, entries, { isLast: false })],
      [shared.keyRef, manifest.base],
    ]);
    await remote.pushLargeFiles(tip);
    const refspecs = [...refs].map(([ref, commit]) => `${commit}:${ref}`);
    await remote.push('--atomic', ...refspecs, `${tip}:refs/heads/${manifest.branch}`);
    for (const [ref, commit] of refs.set(mirror.branchRef, tip)) await mirror.set(ref, commit);
  }

  private exchange(given: SharedEntry[]): Promise<Exchange> {
    return this.exclusively(async () => {
      // What is still in the outbox may have been sent by an exchange that failed before it had stored the log.
      const exchange: Exchange = { given, hasSent: this.hasUnsent };
      for (let steps = 0; await this.takeStep(exchange); steps++)
        if (steps > MOST_STEPS) throw new Unreachable("Temporal does not keep the run's journal.");
      await this.copyToJournal();
      if (exchange.refusal) throw exchange.refusal;
      return exchange;
    });
  }

  /** Gives whether there is more to do. */
  private async takeStep(exchange: Exchange): Promise<boolean> {
    const { shared } = this;
    await shared.readStored();
    if (!exchange.outage) await shared.readLog().catch((error: unknown) => this.noteOutage(exchange, error));
    if (shared.log?.isOpen && !exchange.outage) return this.useOpenLog(exchange);
    await this.mirror.fetchIfChanged();
    if (await shared.readStored()) return true;

    const waiting = await this.listWaiting(exchange);
    if (!shared.expectsLog || (shared.log && !shared.log.isOpen)) {
      if (exchange.refusal || !(waiting.length || (exchange.hasSent && shared.log))) return false;
      if (await shared.storeSegment(waiting))
        await shared.openLog().catch((error: unknown) => this.noteOutage(exchange, error));
      return true;
    }
    // A command may be looking at another Temporal than the fleet's, so only a worker opens a log that is missing.
    if (this.options.isWorker) return shared.openLog().then(() => true);
    const unsent = exchange.given.filter(({ id }) => !shared.entries.has(id));
    if (unsent.length) await this.inbox.leave(unsent);
    return false;
  }

  private async useOpenLog(exchange: Exchange): Promise<boolean> {
    const { shared } = this;
    let waiting = await this.listWaiting(exchange);
    if (!waiting.every(needsNoAuthority) && !exchange.refusal) {
      await shared.pushKey().catch((error: unknown) => {
        if (!(error instanceof CredentialsRefused)) throw error;
        exchange.refusal = error;
      });
    }
    if (exchange.refusal) waiting = waiting.filter(needsNoAuthority);
    // A full log may take no more, so a machine that can push stores what waits together with it.
    if (waiting.length && (!shared.log?.isFull || waiting.every(needsNoAuthority))) {
      await shared.send(waiting).catch((error: unknown) => this.noteOutage(exchange, error));
      return (exchange.hasSent = true);
    }
    if (!(exchange.hasSent || waiting.length) || exchange.refusal || !shared.shouldClose) return false;
    await shared.closeLog();
    return true;
  }

  /** A command can do without Temporal, and a worker cannot. */
  private noteOutage(exchange: Exchange, error: unknown): void {
    if (this.options.isWorker || !(error instanceof Unreachable)) throw error;
    exchange.outage = error;
  }

  /** First come the entries that had their place once, in a log that Temporal has lost. */
  private async listWaiting({ given }: Exchange): Promise<SharedEntry[]> {
    const { run, shared, outbox, options } = this;
    run.journal.refresh();
    const lost = run.journal.entries.flatMap(({ id, from, events }) =>
      id && !shared.entries.has(id) ? toSharedEntry(run, from?.machine ?? options.machine, events, id) : [],
    );
    const all = [...lost, ...(await this.inbox.read()), ...(outbox?.entries ?? []), ...given];
    return [...new Map(all.map((entry) => [entry.id, entry])).values()].filter(({ id }) => !shared.entries.has(id));
  }

  private async copyToJournal(): Promise<void> {
    const { run, shared, options } = this;
    const { journal } = run;
    journal.refresh();
    // A copy that holds more than can be read now stays as it is.
    if (!shared.isBegun || journal.entries.some(({ id }) => id && !shared.entries.has(id))) return;
    const ordered = [...shared.entries.values()];
    const isInOrder = journal.entries.every(({ id }, place) => id && id === ordered[place]?.id);
    const news = ordered.slice(isInOrder ? journal.entries.length : 0);

    // The commits come first, so that the journal never names one that is not here.
    const events = news.flatMap(({ machine, events }) => (machine === options.machine ? [] : events));
    if (events.some(followsPush) && journal.entries.length) await this.mirror.fetch();
    else if (events.some((event) => followsPush(event) || (options.isWorker && MAY_FOLLOW_PUSH.has(event.type))))
      await this.mirror.fetchIfChanged();

    for (const entry of news) keepLogTails(run, entry);
    const entries = news.map(({ id, machine, events }) => ({
      id,
      events,
      from: machine === options.machine ? undefined : { machine },
    }));
    if (isInOrder) journal.appendEntries(entries);
    else journal.replaceEntries(entries);
  }
}
