import { writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Client } from '@temporalio/client';
import { ORDER_SUBJECT, rejoinOrderQuestion } from '../activities/agent/ask-order.js';
import { rejoinAgent } from '../activities/agent/run-agent.js';
import { FleetBackend } from '../activities/backend/fleet.js';
import { describeFault, DISK_FULL, isLowOnSpace, needsPerson } from '../activities/faults.js';
import { openServices } from '../activities/open-services.js';
import { isTakenOut } from '../activities/run-activity.js';
import type { RunServices } from '../activities/services.js';
import { buildRunSummary } from '../activities/state/ui-labels.js';
import type { RawSettings } from '../lib/config/schema.js';
import { PROJECT_SETTINGS, readSettingsFiles } from '../lib/config/settings.js';
import { UsageError } from '../lib/errors.js';
import { privateFolder } from '../lib/files.js';
import { killOwned } from '../lib/process/kill-owned.js';
import type { Ending } from '../run/event-parts.js';
import { JournalSync } from '../run/fleet/journal-sync.js';
import { pickAgent } from '../run/pick-agent.js';
import { countTasks, listRunningAgents, type RunState } from '../run/run-state.js';
import type { StoredRun } from '../run/store.js';
import { TemporalLogs } from '../temporal/message-logs.js';
import { listPollingMachines } from '../temporal/pollers.js';
import { replaceOutdatedWorkflow, reportEnding, wakeWorkflow } from '../temporal/run-workflow.js';
import { withGitStopSignal } from '../workspace/git/deadline.js';
import { assertRunnable, listBillingNotices } from './assert-runnable.js';

export interface WorkerConfig {
  machine: string;
  taskQueue: string;
  clone: string;
  runsDir: string;
  flags: RawSettings;
  client: Client;
  onNotice?: (notice: string) => void;
}

/** One run on a fleet's worker, and what the worker does for it between activities. */
export class FleetRun {
  /** What this machine knew before it heard from the others. */
  private readonly stateAsLeft: RunState;
  private settingsRead?: string;
  private relayed?: string;
  private toldOut?: string;

  private constructor(
    readonly services: RunServices,
    private readonly journal: JournalSync,
    private readonly config: WorkerConfig,
  ) {
    this.stateAsLeft = services.recorder.state;
  }

  static async open(stored: StoredRun, config: WorkerConfig): Promise<FleetRun> {
    const { machine, flags, client } = config;
    stored.saveSettings({ files: {}, flags });
    stored.save();
    await killOwned(stored.owners.commands);
    const journal = new JournalSync(stored, { machine, logs: new TemporalLogs(async () => client), isWorker: true });
    await journal.mirror.fetchIfChanged();
    const services = await openServices(
      stored,
      undefined,
      (needs) => new FleetBackend(needs, machine, journal, () => run.reloadSettings()),
    );
    const run: FleetRun = new FleetRun(services, journal, config);
    if (services.recorder.state.workersOut.has(machine)) services.recorder.record({ type: 'worker-returned', machine });
    await run.orLeave(() => services.backend.pull());
    return run;
  }

  get isOut(): boolean {
    return isTakenOut(this.services);
  }

  get isRemoved(): boolean {
    return this.journal.mirror.isMissing;
  }

  /** Whether an agent that the run may ask for is at its usage limit here, with nothing to fall back on. */
  get isAtLimit(): boolean {
    const { recorder, readSettings } = this.services;
    const { state } = recorder;
    const { machine } = this.config;
    const isHeld = [...state.cooldowns.values()].some((held) => held.machine === machine && held.until > Date.now());
    if (!isHeld || state.halt || state.ending) return false;
    const steps = ['implement', 'second-opinion'] as const;
    return steps.some((step) => pickAgent(state, readSettings(), step, { machine }).notBefore);
  }

  /** The tasks whose agents are at work on this machine. The question about the order counts as one. */
  listAgentsHere(state = this.services.recorder.state): string[] {
    const agents = [...listRunningAgents(state), { task: ORDER_SUBJECT, machine: state.orderQuestion?.machine }];
    return state.ending ? [] : agents.filter(({ machine }) => machine === this.config.machine).map(({ task }) => task);
  }

  /** Picks up the agents that outlived this machine's last worker. Their activities find them here, or their results. */
  rejoinAgents(): void {
    const run = this.services;
    const { signal } = run.stop;
    for (const task of this.listAgentsHere(this.stateAsLeft)) {
      const rejoin = (): Promise<void> =>
        task === ORDER_SUBJECT ? rejoinOrderQuestion(run, signal) : rejoinAgent(run, task, signal, this.stateAsLeft);
      // The activity meets the same fault, and reports it.
      withGitStopSignal(signal, rejoin).catch(() => undefined);
    }
  }

  /** Exchanges records, and wakes the workflow for what it has not seen. With `asksRemote`, also for the user's pushes. */
  async keepUp({ asksRemote }: { asksRemote: boolean }): Promise<void> {
    const run = this.services;
    const { client } = this.config;
    const { stored, recorder, repository } = run;
    if (this.isOut) await this.haltIfLast();
    if (this.isOut && !asksRemote) return;
    if ([stored.path(), repository.commonDir].some(isLowOnSpace)) run.stop.failWorker(DISK_FULL);
    await this.orLeave(async () => {
      if (asksRemote) await this.journal.exclusively(() => this.journal.mirror.fetchIfChanged());
      await run.backend.pull();
    });
    const { commandCount, published, tip, ending } = recorder.state;
    if (ending) return;
    const head = await run.backend.branchHead();
    const news = `${commandCount} ${head === published || head === tip ? '' : head}`;
    if (news !== (this.relayed ?? '0 ')) await wakeWorkflow(client, stored.manifest);
    this.relayed = news;
    if (asksRemote) await replaceOutdatedWorkflow(client, stored.manifest);
  }

  private async orLeave(action: () => Promise<void>): Promise<void> {
    try {
      await action();
    } catch (error) {
      if (!needsPerson(error)) throw error;
      this.services.stop.failWorker(describeFault(error));
      await this.services.backend.push().catch(() => undefined);
    }
  }

  /** With no worker left to do it, the last one out ends the run. Of two that leave at once, the later sees both. */
  private async haltIfLast(): Promise<void> {
    const run = this.services;
    const { client, machine, onNotice } = this.config;
    const { manifest, journal } = run.stored;
    const cause = journal.state.workersOut.get(machine);
    if (cause !== this.toldOut) {
      this.toldOut = cause;
      onNotice?.(`This worker takes no more work until it is restarted or ${manifest.id} ends. ${cause}`);
      await run.backend.push().catch(() => undefined);
    }
    const polling = await listPollingMachines(client, manifest.taskQueue);
    if (!this.isOut || [...polling].some((other) => !journal.state.workersOut.has(other))) return;

    const message = `On ${machine}: ${cause}`;
    const ending: Ending = { kind: 'halted', message, ...countTasks(journal.state) };
    journal.appendOrRemember({ type: 'halted', message });
    journal.appendOrRemember({ type: 'run-ended', ending });
    // The workflow hears first, since `resume` may start another as soon as the journal has the ending.
    await reportEnding(client, manifest, buildRunSummary(journal.state, run.readSettings(), ending)).catch(
      () => undefined,
    );
    await run.backend.push().catch(() => undefined);
    await run.notifier.send({ kind: 'ended', ending: 'halted', message });
  }

  /** Settings that cannot work here take this worker out, with the cause that `start` would give. */
  private async reloadSettings(): Promise<void> {
    const run = this.services;
    const { started, rebasedOn, runSettings } = run.recorder.state;
    const version = JSON.stringify([started?.at, rebasedOn, runSettings]);
    if (this.settingsRead === version) return;
    try {
      await this.readSettings();
      await assertRunnable(this.config.clone, run.readSettings(), run.stored.manifest.branch);
      for (const notice of listBillingNotices(run.readSettings())) this.config.onNotice?.(notice);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      run.stop.failWorker(error.message);
    }
    this.settingsRead = version;
  }

  /** This worker's flags, then the repository's .ralph.toml, then this machine's own settings. */
  private async readSettings(): Promise<void> {
    const { stored, repository } = this.services;
    const folders = [];
    for (const folder of [stored.manifest.folder, '']) {
      const copy = privateFolder(stored.path('settings', String(folders.length)));
      writeFileSync(
        join(copy, PROJECT_SETTINGS),
        (await repository.files(stored.ref('tip')).read(posix.join(folder, PROJECT_SETTINGS))) ?? '',
      );
      folders.push(copy);
    }
    stored.saveSettings({ files: readSettingsFiles(folders), flags: this.config.flags });
  }
}
