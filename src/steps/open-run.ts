import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { Mutex } from 'async-mutex';
import { notify } from '../announce/notify.js';
import { occasionOf } from '../announce/occasions.js';
import type { Settings } from '../config/schema.js';
import type { Task } from '../plan/types.js';
import { hideSecrets, secretValues } from '../process/secrets.js';
import { ownerEnv } from '../process/sweep.js';
import { envFiles } from '../project/paths.js';
import { cloneTemplate, type CloneTemplate } from '../repo/lane-clone.js';
import { Lanes } from '../repo/lanes.js';
import { Repository } from '../repo/repository.js';
import type { Fact, TaskFact } from '../run/events.js';
import type { Ledger } from '../run/ledger.js';
import type { Manifest, StoredRun, StoredSettings } from '../run/store.js';
import { CheckGate } from './check-gate.js';
import { Plans } from './plans.js';
import type { Site } from './site.js';

const FREE_TEXT = new Set(['message', 'question', 'text', 'reasons', 'summary', 'detail']);

/** A run in the hands of a worker: what every step works with. */
export class OpenRun {
  readonly manifest: Manifest;
  readonly site: Site;
  readonly lanes: Lanes;
  readonly plans = new Plans(this);
  readonly gate = new CheckGate();
  /** What is hidden in text, and the part of it that also keeps a file out of a commit. */
  readonly secrets: string[];
  readonly keys: string[];
  /** Aborted when every process of the run has to end. */
  readonly stopping = new AbortController();
  /** Held by whoever may move the tip. */
  readonly tipTurn = new Mutex();
  private readonly flights = new Map<string, Promise<unknown>>();
  private readonly told = new Set<string>();
  private current?: { guidance: number; settings: Settings };

  static async open(stored: StoredRun, siteOf: (run: OpenRun) => Site): Promise<OpenRun> {
    const repository = await Repository.open(stored.manifest.root, ownerEnv(stored.owners.chores));
    return new OpenRun(stored, repository, await cloneTemplate(repository, stored.manifest.branch), siteOf);
  }

  private constructor(
    readonly stored: StoredRun,
    readonly repository: Repository,
    template: CloneTemplate,
    siteOf: (run: OpenRun) => Site,
  ) {
    this.manifest = stored.manifest;
    this.site = siteOf(this);
    const { root, folder, repositoryName, fleet } = this.manifest;
    const files = fleet ? [] : envFiles(root, folder);
    this.secrets = secretValues(process.env, files, { doubtful: true });
    this.keys = secretValues(process.env, files);
    const reserved = [...this.ledger.records.values()].flatMap(({ running }) =>
      running?.machine === this.site.machine ? [running.lane] : [],
    );
    const lanePlan = {
      repository,
      template,
      folder,
      name: basename(repositoryName),
      checkout: fleet ? undefined : root,
    };
    this.lanes = new Lanes(stored.path('lanes'), lanePlan, reserved);
  }

  get ledger(): Ledger {
    return this.stored.journal.refresh();
  }

  /** `resume` may change them under a live worker, and says so in the journal. */
  get settings(): Settings {
    const { guidance, rules } = this.ledger;
    if (this.current?.guidance !== guidance)
      this.current = { guidance, settings: { ...this.stored.readSettings().settings, ...rules } };
    return this.current.settings;
  }

  saveSettings(stored: StoredSettings): void {
    this.stored.saveSettings(stored);
    this.current = undefined;
  }

  get isStopping(): boolean {
    // In a fleet, one worker's ending is not the run's.
    return (
      (this.stopping.signal.aborted && !this.manifest.fleet) || this.ledger.stopRequested || Boolean(this.ledger.ending)
    );
  }

  hide(text: string): string {
    return hideSecrets(text, this.secrets);
  }

  /** The user's own words stay as they are, short of a certain secret. */
  titleOf(task: Task): string {
    return hideSecrets(task.title, this.keys);
  }

  /** Records facts that hold together. */
  note(...facts: Fact[]): void {
    const hidden = JSON.stringify(facts, (key, value: unknown) =>
      typeof value === 'string' && FREE_TEXT.has(key) ? this.hide(value) : value,
    );
    this.stored.journal.append(...(JSON.parse(hidden) as Fact[]));
    for (const fact of facts) this.announce(fact);
  }

  /** Ends the run for a fault. The disk may be too full to record it, so this process is told directly. */
  halt(message: string): void {
    const event = { type: 'halted', message, at: Date.now() } as const;
    try {
      this.stored.journal.appendEntries([{ events: [event] }]);
    } catch {
      this.stored.journal.ledger.apply(event);
    }
    if (!this.manifest.fleet) this.stopping.abort();
  }

  /** Ties facts to the task's latest agent process as of now, so that they are ignored if another follows it. */
  about(task: string): (fact: TaskFact) => Fact {
    const job = this.ledger.record(task).job ?? '';
    return (fact) => ({ ...fact, task, job });
  }

  tellOnce(message: string): void {
    if (!this.told.has(message)) this.note({ type: 'notice', message });
    this.told.add(message);
  }

  /** A second call while the first is under way joins it. Temporal may retry an activity that is still running. */
  once<T>(name: string, action: () => Promise<T>): Promise<T> {
    const flight =
      (this.flights.get(name) as Promise<T> | undefined) ?? action().finally(() => this.flights.delete(name));
    this.flights.set(name, flight);
    return flight;
  }

  private announce(fact: Fact): void {
    const occasion = occasionOf(fact, this.stored.journal.ledger);
    if (occasion)
      void this.once(`/notify ${randomUUID()}`, () => notify(this.stored, this.settings, this.secrets, occasion)).catch(
        () => undefined,
      );
  }

  async settled(): Promise<void> {
    await Promise.allSettled(this.flights.values());
  }
}
