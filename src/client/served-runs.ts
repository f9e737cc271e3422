import { rmSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Client } from '@temporalio/client';
import type { RawSettings } from '../config/schema.js';
import { PROJECT_SETTINGS, readSettingsFiles, withFlags } from '../config/settings.js';
import { Remote, withoutLimits } from '../fleet/remote.js';
import { assertRunnable } from '../launch/survey.js';
import { endProcesses } from '../process/sweep.js';
import { isRunId, StoredRun } from '../run/store.js';
import type { TaskRecord } from '../run/task-record.js';
import { rejoinAgent } from '../steps/agent.js';
import { removeLanes } from '../steps/finish.js';
import { FleetSite } from '../steps/fleet-site.js';
import { OpenRun } from '../steps/open-run.js';
import { UsageError } from '../support/errors.js';
import { privateFolder, readRecord } from '../support/files.js';
import { lookAgain } from './workflow.js';

const TIDY_EVERY_MS = 10_000;
const HEARTBEAT_MS = 1000;

interface Station {
  clone: string;
  shelf: string;
  flags: RawSettings;
  client: Client;
}

/** The runs that a fleet worker has open. It opens only those that its own remote has a manifest for. */
export class ServedRuns {
  private readonly runs = new Map<string, Promise<OpenRun | undefined>>();
  private readonly settingsRead = new WeakMap<OpenRun, string>();
  private readonly relayed = new WeakMap<OpenRun, number>();
  private readonly timer = setInterval(() => void this.tidy(), TIDY_EVERY_MS).unref();

  constructor(private readonly station: Station) {}

  open(id: string): Promise<OpenRun | undefined> {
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
    for (const stored of StoredRun.all(this.station.shelf)) {
      const run = stored.journal.ledger.ending ? undefined : await this.open(stored.id);
      for (const record of run?.ledger.records.values() ?? [])
        if (run && record.running?.machine === run.site.machine) void this.rejoin(run, record);
    }
  }

  interrupt(): void {
    void this.each(async (run) => run.stopping.abort());
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.each(async (run) => {
      await run.settled();
      await run.site.push();
    });
    await this.tidy();
    await this.each(async (run) => run.repository.close());
  }

  private async load(id: string): Promise<OpenRun | undefined> {
    const { clone, shelf } = this.station;
    const [manifest] = isRunId(id) ? await new Remote(clone).manifests(id) : [];
    if (!manifest) return undefined;
    const stored = new StoredRun(manifest, shelf);
    const { flags } = this.station;
    stored.saveSettings({ files: {}, flags, settings: withFlags({}, flags) });
    stored.save();
    await endProcesses(stored.owners.chores);
    const run = await OpenRun.open(stored, (opened) => new FleetSite(opened, (pulled) => this.takeUpSettings(pulled)));
    await run.site.pull();
    return run;
  }

  /** Settings that cannot work stop the run with their cause, as they would stop `start`. */
  private async takeUpSettings(run: OpenRun): Promise<void> {
    const { started, rebasedOn, rules } = run.ledger;
    const version = JSON.stringify([started?.at, rebasedOn, rules]);
    if (this.settingsRead.get(run) === version) return;
    try {
      await this.readSettings(run);
      await assertRunnable(this.station.clone, run.settings, run.manifest.branch);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      run.halt(`On ${run.site.machine}: ${error.message}`);
    }
    this.settingsRead.set(run, version);
  }

  /** This worker's flags, then the repository's .ralph.toml, then this machine's own settings. */
  private async readSettings(run: OpenRun): Promise<void> {
    const { stored, repository, manifest } = run;
    const folders = [];
    for (const folder of [manifest.folder, '']) {
      const copy = privateFolder(stored.path('settings', String(folders.length)));
      writeFileSync(
        join(copy, PROJECT_SETTINGS),
        (await repository.files(stored.ref('tip')).read(posix.join(folder, PROJECT_SETTINGS))) ?? '',
      );
      folders.push(copy);
    }
    const { flags } = this.station;
    const files = readSettingsFiles(folders);
    run.saveSettings({ files, flags, settings: withoutLimits(withFlags(files, flags)) });
  }

  /** Heartbeats for the dead worker's activity meanwhile, or Temporal would hand the task to another machine. */
  private async rejoin(run: OpenRun, record: TaskRecord): Promise<void> {
    const token = Buffer.from(readRecord<string>(run.stored.path('tokens', record.key)) ?? '', 'base64');
    const movedOn = new AbortController();
    const { activity } = this.station.client;
    const beat = (): void =>
      void activity.heartbeat(token).catch((error: Error) => /NotFound|Cancelled/.test(error.name) && movedOn.abort());
    const timer = setInterval(beat, HEARTBEAT_MS);
    beat();
    try {
      await rejoinAgent(run, record, AbortSignal.any([movedOn.signal, run.stopping.signal]));
      await run.site.push();
      await activity.fail(token, new Error('The worker was restarted.'));
    } catch {
      // Temporal's own retry follows once the heartbeats stop.
    } finally {
      clearInterval(timer);
    }
  }

  /** Only the worker that ends a run hears of it, and a clone that gives guidance may have no way to Temporal. */
  private tidy(): Promise<void> {
    return this.each(async (run) => {
      await run.site.pull();
      const { guidance, ending } = run.ledger;
      if (guidance !== (this.relayed.get(run) ?? 0)) await lookAgain(this.station.client, run.manifest);
      this.relayed.set(run, guidance);
      if (!ending) return;
      await run.settled();
      if (!run.ledger.ending) return;
      await removeLanes(run);
      this.runs.delete(run.stored.id);
      rmSync(run.stored.path('tokens'), { recursive: true, force: true });
      run.repository.close();
    });
  }

  private async each(action: (run: OpenRun) => Promise<void>): Promise<void> {
    await Promise.allSettled([...this.runs.values()].map((opening) => opening.then((run) => run && action(run))));
  }
}
