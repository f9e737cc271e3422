import { JournalSync } from '../../run/fleet/journal-sync.js';
import { messageOf } from '../../lib/errors.js';
import { recordPublishing } from './local.js';
import type { RunContext } from '../context.js';
import type { RunBackend } from './backend.js';
import { currentTip } from '../commit/tip.js';

/** While a worker waits for the remote it keeps its tasks. After this long, another may have better luck. */
const OUTAGE_TIMEOUT_MS = 60_000;

/** A run that many machines work on. The remote decides: a local ref only mirrors what was pushed. */
export class FleetBackend implements RunBackend {
  readonly machine: string;
  private readonly sync: JournalSync;

  constructor(
    private readonly run: RunContext,
    private readonly afterPull: (run: RunContext) => Promise<void>,
  ) {
    this.sync = new JournalSync(run.stored, OUTAGE_TIMEOUT_MS);
    this.machine = this.sync.machine;
  }

  async pull(): Promise<void> {
    await this.sync.pull();
    await this.afterPull(this.run);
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

  async publish(): Promise<void> {
    const { run } = this;
    const { branch } = run.manifest;
    const tip = await currentTip(run);
    const isThere = (await this.branchHead()) === tip;
    const refusal = isThere
      ? undefined
      : await this.pushAs(this.sync.branchRef, tip, `${tip}:refs/heads/${branch}`).then(() => undefined, messageOf);
    recordPublishing(
      run,
      tip,
      refusal,
      `To catch up: git fetch origin ${run.stored.ref('tip')} && git push origin FETCH_HEAD:${branch}`,
    );
  }

  private pushAs(mirror: string, commit: string, ...args: string[]): Promise<void> {
    return this.sync.exclusively(async () => {
      await this.sync.remote.push(...args);
      await this.run.repository.setRef(mirror, commit);
    });
  }
}
