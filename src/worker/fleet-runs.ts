import { rmSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Client } from '@temporalio/client';
import { rejoinOrderQuestion } from '../activities/agent/ask-order.js';
import { rejoinAgent } from '../activities/agent/run-agent.js';
import { FleetBackend } from '../activities/backend/fleet.js';
import { openServices } from '../activities/open-services.js';
import type { RunServices } from '../activities/services.js';
import { removeLanes } from '../activities/state/finish.js';
import type { RawSettings } from '../lib/config/schema.js';
import { PROJECT_SETTINGS, readSettingsFiles } from '../lib/config/settings.js';
import { UsageError } from '../lib/errors.js';
import { privateFolder, readRecord } from '../lib/files.js';
import { killOwned } from '../lib/process/kill-owned.js';
import { Remote } from '../run/fleet/remote.js';
import { listRunningAgents } from '../run/run-state.js';
import { isRunId, StoredRun } from '../run/store.js';
import { replaceOutdatedWorkflow, wakeWorkflow } from '../temporal/run-workflow.js';
import { withGitStopSignal } from '../workspace/git/deadline.js';
import { assertRunnable, listBillingNotices } from './assert-runnable.js';

const TIDY_EVERY_MS = 10_000;
const HEARTBEAT_MS = 1000;

interface WorkerConfig {
  clone: string;
  runsDir: string;
  flags: RawSettings;
  client: Client;
  onNotice?: (notice: string) => void;
}

/** The runs that a fleet worker has open. It opens only those that its own remote has a manifest for. */
export class FleetRuns {
  private readonly runs = new Map<string, Promise<RunServices | undefined>>();
  private readonly settingsRead = new WeakMap<RunServices, string>();
  private readonly relayed = new WeakMap<RunServices, number>();
  private readonly timer = setInterval(() => void this.tidy(), TIDY_EVERY_MS).unref();

  constructor(private readonly config: WorkerConfig) {}

  open(id: string): Promise<RunServices | undefined> {
    const run = this.runs.get(id) ?? this.load(id);
    this.runs.set(id, run);
    run.then(
      (found) => found ?? this.runs.delete(id),
      () => this.runs.delete(id),
    );
    return run;
  }

  /** Picks up the agents that outlived this machine's last worker, so that their attempts stay here. */
  async takeOver(): Promise<void> {
    for (const stored of StoredRun.all(this.config.runsDir)) {
      const run = stored.journal.state.ending ? undefined : await this.open(stored.id);
      for (const { task, machine } of run ? listRunningAgents(run.recorder.state) : [])
        if (run?.backend.machine === machine) void this.rejoin(run, task);
      // Temporal's retry of the question joins it here, or asks again elsewhere.
      if (run) void rejoinOrderQuestion(run, run.stop.signal).catch(() => undefined);
    }
  }

  interrupt(): void {
    void this.each(async (run) => run.stop.stopWorker());
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.each(async (run) => {
      await run.singleFlight.drain();
      await run.notifier.sendNews();
      await run.backend.push();
    });
    await this.tidy();
    await this.each(async (run) => run.repository.close());
  }

  private async load(id: string): Promise<RunServices | undefined> {
    const { clone, runsDir } = this.config;
    const [manifest] = isRunId(id) ? await new Remote(clone).manifests(id) : [];
    if (!manifest) return undefined;
    const stored = new StoredRun(manifest, runsDir);
    const { flags } = this.config;
    stored.saveSettings({ files: {}, flags });
    stored.save();
    await killOwned(stored.owners.commands);
    const run: RunServices = await openServices(
      stored,
      undefined,
      (needs) => new FleetBackend(needs, () => this.reloadSettings(run)),
    );
    await run.backend.pull();
    return run;
  }

  /** Settings that cannot work stop the run with their cause, as they would stop `start`. */
  private async reloadSettings(run: RunServices): Promise<void> {
    const { started, rebasedOn, runSettings } = run.recorder.state;
    const version = JSON.stringify([started?.at, rebasedOn, runSettings]);
    if (this.settingsRead.get(run) === version) return;
    try {
      await this.readSettings(run);
      await assertRunnable(this.config.clone, run.readSettings(), run.stored.manifest.branch);
      for (const notice of listBillingNotices(run.readSettings())) this.config.onNotice?.(notice);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      run.stop.halt(`On ${run.backend.machine}: ${error.message}`);
    }
    this.settingsRead.set(run, version);
  }

  /** This worker's flags, then the repository's .ralph.toml, then this machine's own settings. */
  private async readSettings(run: RunServices): Promise<void> {
    const { stored, repository } = run;
    const { manifest } = stored;
    const folders = [];
    for (const folder of [manifest.folder, '']) {
      const copy = privateFolder(stored.path('settings', String(folders.length)));
      writeFileSync(
        join(copy, PROJECT_SETTINGS),
        (await repository.files(stored.ref('tip')).read(posix.join(folder, PROJECT_SETTINGS))) ?? '',
      );
      folders.push(copy);
    }
    const { flags } = this.config;
    const files = readSettingsFiles(folders);
    stored.saveSettings({ files, flags });
  }

  /** Heartbeats for the dead worker's activity meanwhile, or Temporal would hand the task to another machine. */
  private async rejoin(run: RunServices, task: string): Promise<void> {
    const token = Buffer.from(readRecord<string>(run.stored.path('tokens', task)) ?? '', 'base64');
    const movedOn = new AbortController();
    const { activity } = this.config.client;
    const beat = (): void =>
      void activity.heartbeat(token).catch((error: Error) => /NotFound|Cancelled/.test(error.name) && movedOn.abort());
    const timer = setInterval(beat, HEARTBEAT_MS);
    beat();
    try {
      const signal = AbortSignal.any([movedOn.signal, run.stop.signal]);
      await withGitStopSignal(run.stop.signal, () => rejoinAgent(run, task, signal));
      await run.backend.push();
      await activity.fail(token, new Error('The worker was restarted.'));
    } catch {
      // Temporal's own retry follows once the heartbeats stop.
    } finally {
      clearInterval(timer);
    }
  }

  /** Only the worker that ends a run hears of it, and a clone that sends a command may have no way to Temporal. */
  private tidy(): Promise<void> {
    return this.each(async (run) => {
      await run.backend.pull();
      const { commandCount, ending } = run.recorder.state;
      if (commandCount !== (this.relayed.get(run) ?? 0)) await wakeWorkflow(this.config.client, run.stored.manifest);
      this.relayed.set(run, commandCount);
      if (!ending) return replaceOutdatedWorkflow(this.config.client, run.stored.manifest);
      await run.singleFlight.drain();
      if (!run.recorder.state.ending) return;
      await removeLanes(run);
      this.runs.delete(run.stored.id);
      rmSync(run.stored.path('tokens'), { recursive: true, force: true });
      run.repository.close();
    });
  }

  private async each(action: (run: RunServices) => Promise<void>): Promise<void> {
    await Promise.allSettled([...this.runs.values()].map((opening) => opening.then((run) => run && action(run))));
  }
}
