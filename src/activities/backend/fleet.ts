import { messageOf } from '../../lib/errors.js';
import { writeRecord } from '../../lib/files.js';
import { digest } from '../../lib/text.js';
import { JournalSync } from '../../run/fleet/journal-sync.js';
import type { Needs } from '../services.js';
import type { RunBackend } from './backend.js';

/** While a worker waits for the remote it keeps its tasks. After this long, another may have better luck. */
const OUTAGE_TIMEOUT_MS = 60_000;

/** A run that many machines work on. The remote decides: a local ref only mirrors what was pushed. */
export class FleetBackend implements RunBackend {
  readonly machine: string;
  readonly isOnlyWorker = false;
  readonly hasCheckout = false;
  private readonly sync: JournalSync;

  constructor(
    private readonly run: Needs<'stored' | 'repository'>,
    private readonly afterPull: () => Promise<void>,
  ) {
    this.sync = new JournalSync(run.stored, OUTAGE_TIMEOUT_MS);
    this.machine = this.sync.machine;
  }

  nameJob(turn: number): string {
    return `${turn}-${digest(this.machine, 4)}`;
  }

  saveTaskToken(task: string, token: string): void {
    writeRecord(this.run.stored.path('tokens', task), token);
  }

  async pull(): Promise<void> {
    await this.sync.pull();
    this.run.stored.journal.refresh();
    await this.afterPull();
  }

  push(): Promise<void> {
    return this.sync.push();
  }

  async saveRef(ref: string, commit: string): Promise<void> {
    await this.sync.remote.pushLargeFiles(commit);
    await this.pushAs(ref, commit, `+${commit}:${ref}`);
  }

  async deleteRefs(refs: string[]): Promise<void> {
    if (refs.length) await this.sync.remote.push(...refs.map((ref) => `:${ref}`));
  }

  async moveTip(from: string, to: string): Promise<boolean> {
    const ref = this.run.stored.ref('tip');
    try {
      await this.pushAs(ref, to, `--force-with-lease=${ref}:${from}`, `${to}:${ref}`);
      return true;
    } catch (error) {
      await this.pull();
      if ((await this.run.repository.resolve(ref)) === from) throw error;
      return false;
    }
  }

  branchHead(): Promise<string | undefined> {
    return this.run.repository.resolve(this.sync.branchRef);
  }

  /** Edits reach a fleet as commits. */
  async hasEditTo(): Promise<boolean> {
    return false;
  }

  async commitUserEdits(): Promise<undefined> {}

  async publish(tip: string): Promise<{ reason: string; hint: string } | undefined> {
    const { stored } = this.run;
    const { branch } = stored.manifest;
    if ((await this.branchHead()) === tip) return undefined;
    const hint = `To catch up: git fetch origin ${stored.ref('tip')} && git push origin FETCH_HEAD:${branch}`;
    return this.pushAs(this.sync.branchRef, tip, `${tip}:refs/heads/${branch}`).then(
      () => undefined,
      (error: unknown) => ({ reason: messageOf(error), hint }),
    );
  }

  private pushAs(mirror: string, commit: string, ...args: string[]): Promise<void> {
    return this.sync.exclusively(async () => {
      await this.sync.remote.push(...args);
      await this.run.repository.setRef(mirror, commit);
    });
  }
}
