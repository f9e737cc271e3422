import { rm } from 'node:fs/promises';
import { describeFault, needsPerson } from '../activities/faults.js';
import type { RunServices } from '../activities/services.js';
import { removeLanes } from '../activities/state/finish.js';
import { killOwned } from '../lib/process/kill-owned.js';
import { Redactor } from '../lib/secrets/redactor.js';
import { manifestRef, Remote } from '../run/fleet/remote.js';
import { listAgentProcesses } from '../run/run-state.js';
import { isRunId, StoredRun } from '../run/store.js';
import { listPollingMachines } from '../temporal/pollers.js';
import { endUnopenedRun, type Execution } from '../temporal/unopened-run.js';
import { listRefs } from '../workspace/git/git.js';
import { removeLanesFolder } from '../workspace/lanes/pool.js';
import { FleetRun, type WorkerConfig } from './fleet-run.js';

const ASK_TEMPORAL_MS = 2000;
/** Only the remote knows of a push by the user, a command from a clone without Temporal, and `clean`. */
const ASK_REMOTE_MS = 10_000;

/** The runs that a fleet worker has open. It opens only those that its own remote has a manifest for. */
export class FleetRuns {
  private readonly opening = new Map<string, Promise<FleetRun | undefined>>();
  private readonly runs = new Set<FleetRun>();
  /** By id, the runs that a fault of this machine's own keeps it from opening, such as a refused key or a full disk. */
  private readonly unopened = new Map<string, Execution>();
  private readonly busy = new Set<FleetRun | string>();
  private readonly remote: Remote;
  private ticks = 0;
  private readonly timer = setInterval(() => this.tick(), ASK_TEMPORAL_MS).unref();

  constructor(private readonly config: WorkerConfig) {
    this.remote = new Remote(config.clone);
  }

  /** `execution` is the one that asks for the run. */
  async open(id: string, execution?: Execution): Promise<RunServices | undefined> {
    try {
      return (await this.openRun(id))?.services;
    } catch (error) {
      if (execution && needsPerson(error)) {
        if (!this.unopened.has(id)) this.config.onNotice?.(`This worker cannot open ${id}. ${describeFault(error)}`);
        this.unopened.set(id, execution);
      }
      throw error;
    }
  }

  get isOut(): boolean {
    return this.unopened.size > 0 || [...this.runs].some((run) => run.isOut);
  }

  get isAtLimit(): boolean {
    return [...this.runs].some((run) => run.isAtLimit);
  }

  /** Waits for the agents that are under way now. */
  async drain(): Promise<void> {
    await Promise.all([...this.runs].map((run) => run.services.singleFlight.drain()));
  }

  /**
   * Each is the run's id and the task's key. An agent whose result could not be recorded is left out, since the retry
   * of its activity needs the lane.
   */
  listAgents(): string[] {
    return [...this.runs].flatMap((run) =>
      run
        .listAgentsHere()
        .filter((task) => run.services.singleFlight.has(task))
        .map((task) => `${run.services.stored.id} ${task}`),
    );
  }

  /** Opens the runs that this machine's last worker left, so that their agents' attempts stay here. */
  async takeOver(): Promise<void> {
    for (const stored of StoredRun.all(this.config.runsDir))
      if (!stored.journal.state.ending) (await this.openRun(stored.id))?.rejoinAgents();
  }

  interrupt(): void {
    for (const opening of this.opening.values())
      opening.then((run) => run?.services.stop.stopWorker()).catch(() => undefined);
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    const closeRun = async (run: FleetRun): Promise<void> => {
      const { singleFlight, backend, notifier, repository } = run.services;
      try {
        await singleFlight.drain();
        await backend.pull();
        await notifier.sendNews();
        await this.dropIfEnded(run);
      } finally {
        repository.close();
      }
    };
    await Promise.allSettled([...this.runs].map(closeRun));
  }

  private openRun(id: string): Promise<FleetRun | undefined> {
    const known = this.opening.get(id);
    if (known) return known;
    const opening = this.load(id);
    this.opening.set(id, opening);
    opening.then(
      (run) => (run ? this.runs.add(run) : this.opening.delete(id)),
      () => this.opening.delete(id),
    );
    return opening;
  }

  private async load(id: string): Promise<FleetRun | undefined> {
    const [manifest] = isRunId(id) ? await this.remote.manifests(id) : [];
    return manifest && FleetRun.open(new StoredRun(manifest, this.config.runsDir), this.config);
  }

  private tick(): void {
    const asksRemote = ++this.ticks % (ASK_REMOTE_MS / ASK_TEMPORAL_MS) === 0;
    for (const run of this.runs)
      this.unlessBusy(run, () => run.keepUp({ asksRemote }).then(() => this.dropIfEnded(run)));
    if (!asksRemote) return;
    this.unlessBusy('/sweep', () => this.removeCleanedRuns());
    for (const id of this.unopened.keys()) this.unlessBusy(id, () => this.retryUnopened(id));
  }

  /** The worker goes on if its fault is mended. Otherwise it ends the run, once no other worker is left to take it. */
  async retryUnopened(id: string): Promise<void> {
    const { client, machine, taskQueue } = this.config;
    try {
      await this.openRun(id);
    } catch (error) {
      const execution = this.unopened.get(id);
      if (!execution || !needsPerson(error)) throw error;
      if ([...(await listPollingMachines(client, taskQueue))].some((other) => other !== machine)) return;
      await endUnopenedRun(client, execution, `On ${machine}: ${this.describe(error)}`);
    }
    this.unopened.delete(id);
  }

  /** For Temporal's history, which must show no secret. */
  private describe(error: unknown): string {
    return new Redactor(process.env, []).redact(describeFault(error));
  }

  /** What fails is tried again at a later tick. */
  private unlessBusy(subject: FleetRun | string, action: () => Promise<void>): void {
    if (this.busy.has(subject)) return;
    this.busy.add(subject);
    void action()
      .catch(() => undefined)
      .finally(() => this.busy.delete(subject));
  }

  private async dropIfEnded(run: FleetRun): Promise<void> {
    const { recorder, singleFlight, stored, repository, backend, notifier } = run.services;
    const isOver = (): boolean => Boolean(recorder.state.ending) || run.isRemoved;
    if (!isOver()) return;
    if (run.isRemoved) run.services.stop.stopWorker();
    await singleFlight.drain();
    if (!isOver()) return;
    // An agent whose files could not be pushed keeps its lane, for `resume`.
    const hasUnsavedWork = listAgentProcesses(recorder.state).some(({ machine }) => machine === backend.machine);
    if (!hasUnsavedWork) await removeLanes(run.services);
    await backend.push().catch((error: unknown) => {
      if (!needsPerson(error)) throw error;
    });
    void notifier.sendNews();
    // A `resume` meanwhile may have brought it new work.
    if (!isOver()) return;
    this.runs.delete(run);
    this.opening.delete(stored.id);
    repository.close();
  }

  /** `clean` removes a run from the remote, and each worker follows. */
  private async removeCleanedRuns(): Promise<void> {
    const closed = StoredRun.all(this.config.runsDir).filter(({ id }) => !this.opening.has(id));
    const manifests = closed.length ? await this.remote.listRefs(manifestRef('*')) : undefined;
    for (const run of closed.filter(({ id }) => !manifests?.has(manifestRef(id)) && !this.opening.has(id))) {
      for (const owner of Object.values(run.owners)) await killOwned(owner);
      const refs = await listRefs(this.remote.git, run.ref(), `refs/ralph-origin/${run.id}`);
      await this.remote.git.run(['update-ref', '--stdin'], [...refs.keys()].map((ref) => `delete ${ref}\n`).join(''));
      await removeLanesFolder(run.lanesPath);
      await rm(run.path(), { recursive: true, force: true });
    }
  }
}
