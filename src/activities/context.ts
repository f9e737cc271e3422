import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { Mutex } from 'async-mutex';
import { notify } from '../reporting/notify/send.js';
import { findTrigger } from '../reporting/notify/triggers.js';
import type { Settings } from '../lib/config/schema.js';
import type { Task } from '../plan/types.js';
import { redact, secretValues } from '../lib/secrets/discover.js';
import { ownerEnv } from '../lib/process/kill-owned.js';
import { envFiles } from '../workspace/path-rules.js';
import { readGitDirTemplate, type GitDirTemplate } from '../workspace/lanes/git-dir.js';
import { LanePool } from '../workspace/lanes/pool.js';
import { Repository } from '../workspace/git/repository.js';
import type { EventBody, TaskEventBody } from '../run/events.js';
import type { RunState } from '../run/run-state.js';
import type { Manifest, StoredRun, StoredSettings } from '../run/store.js';
import { ExclusiveLock } from './checks/exclusive-lock.js';
import { Plans } from './state/plan-source.js';
import type { RunBackend } from './backend/backend.js';

const FREE_TEXT = new Set(['message', 'question', 'text', 'reasons', 'summary', 'detail']);

/** A run in the hands of a worker: what every step works with. */
export class RunContext {
  readonly manifest: Manifest;
  readonly backend: RunBackend;
  readonly lanes: LanePool;
  readonly plans = new Plans(this);
  readonly checkLock = new ExclusiveLock();
  /** What is hidden in text, and the part of it that also keeps a file out of a commit. */
  readonly redactValues: string[];
  readonly blockedValues: string[];
  /** Aborted when every process of the run has to end. */
  readonly stopping = new AbortController();
  /** Held by whoever may move the tip. */
  readonly tipLock = new Mutex();
  private readonly inFlight = new Map<string, Promise<unknown>>();
  private readonly told = new Set<string>();
  private current?: { guidance: number; settings: Settings };

  static async open(stored: StoredRun, createBackend: (run: RunContext) => RunBackend): Promise<RunContext> {
    const repository = await Repository.open(stored.manifest.root, ownerEnv(stored.owners.chores));
    return new RunContext(
      stored,
      repository,
      await readGitDirTemplate(repository, stored.manifest.branch),
      createBackend,
    );
  }

  private constructor(
    readonly stored: StoredRun,
    readonly repository: Repository,
    template: GitDirTemplate,
    createBackend: (run: RunContext) => RunBackend,
  ) {
    this.manifest = stored.manifest;
    this.backend = createBackend(this);
    const { root, folder, repositoryName, fleet } = this.manifest;
    const files = fleet ? [] : envFiles(root, folder);
    this.redactValues = secretValues(process.env, files, { doubtful: true });
    this.blockedValues = secretValues(process.env, files);
    const reserved = [...this.state.records.values()].flatMap(({ running }) =>
      running?.machine === this.backend.machine ? [running.lane] : [],
    );
    const lanePlan = {
      repository,
      template,
      folder,
      name: basename(repositoryName),
      checkout: fleet ? undefined : root,
    };
    this.lanes = new LanePool(stored.path('lanes'), lanePlan, reserved);
  }

  get state(): RunState {
    return this.stored.journal.refresh();
  }

  /** `resume` may change them under a live worker, and says so in the journal. */
  get settings(): Settings {
    const { commandCount: guidance, runSettings: rules } = this.state;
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
      (this.stopping.signal.aborted && !this.manifest.fleet) || this.state.stopRequested || Boolean(this.state.ending)
    );
  }

  redact(text: string): string {
    return redact(text, this.redactValues);
  }

  /** The user's own words stay as they are, short of a certain secret. */
  redactTitle(task: Task): string {
    return redact(task.title, this.blockedValues);
  }

  /** Records facts that hold together. */
  record(...facts: EventBody[]): void {
    const hidden = JSON.stringify(facts, (key, value: unknown) =>
      typeof value === 'string' && FREE_TEXT.has(key) ? this.redact(value) : value,
    );
    this.stored.journal.append(...(JSON.parse(hidden) as EventBody[]));
    for (const fact of facts) this.announce(fact);
  }

  /** Ends the run for a fault. The disk may be too full to record it, so this process is told directly. */
  halt(message: string): void {
    const event = { type: 'halted', message, at: Date.now() } as const;
    try {
      this.stored.journal.appendEntries([{ events: [event] }]);
    } catch {
      this.stored.journal.state.apply(event);
    }
    if (!this.manifest.fleet) this.stopping.abort();
  }

  /** Ties facts to the task's latest agent process as of now, so that they are ignored if another follows it. */
  taskEvent(task: string): (fact: TaskEventBody) => EventBody {
    const job = this.state.record(task).job ?? '';
    return (fact) => ({ ...fact, task, job });
  }

  noticeOnce(message: string): void {
    if (!this.told.has(message)) this.record({ type: 'notice', message });
    this.told.add(message);
  }

  /** A second call while the first is under way joins it. Temporal may retry an activity that is still running. */
  singleFlight<T>(name: string, action: () => Promise<T>): Promise<T> {
    const call =
      (this.inFlight.get(name) as Promise<T> | undefined) ?? action().finally(() => this.inFlight.delete(name));
    this.inFlight.set(name, call);
    return call;
  }

  private announce(fact: EventBody): void {
    const trigger = findTrigger(fact, this.stored.journal.state);
    if (trigger)
      void this.singleFlight(`/notify ${randomUUID()}`, () =>
        notify(this.stored, this.settings, this.redactValues, trigger),
      ).catch(() => undefined);
  }

  async drain(): Promise<void> {
    await Promise.allSettled(this.inFlight.values());
  }
}
