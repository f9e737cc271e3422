import { Exchange } from '../fleet/exchange.js';
import { messageOf } from '../support/errors.js';
import { recordPublishing } from './local-site.js';
import type { OpenRun } from './open-run.js';
import type { Site } from './site.js';
import { currentTip } from './tip.js';

/** While a worker waits for the remote it keeps its tasks. After this long, another may have better luck. */
const PATIENCE_MS = 60_000;

/** A run that many machines work on. The remote decides: a local ref only mirrors what was pushed. */
export class FleetSite implements Site {
  readonly machine: string;
  private readonly exchange: Exchange;

  constructor(
    private readonly run: OpenRun,
    private readonly afterPull: (run: OpenRun) => Promise<void>,
  ) {
    this.exchange = new Exchange(run.stored, PATIENCE_MS);
    this.machine = this.exchange.machine;
  }

  async pull(): Promise<void> {
    await this.exchange.pull();
    await this.afterPull(this.run);
  }

  push(): Promise<void> {
    return this.exchange.push();
  }

  async keep(ref: string, commit: string): Promise<void> {
    await this.exchange.remote.pushLargeFiles(commit);
    await this.pushAs(ref, commit, `+${commit}:${ref}`);
  }

  async forget(refs: string[]): Promise<void> {
    if (refs.length) await this.exchange.remote.push(...refs.map((ref) => `:${ref}`));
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
    return this.run.repository.resolve(this.exchange.branchRef);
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
      : await this.pushAs(this.exchange.branchRef, tip, `${tip}:refs/heads/${branch}`).then(() => undefined, messageOf);
    recordPublishing(
      run,
      tip,
      refusal,
      `To catch up: git fetch origin ${run.stored.ref('tip')} && git push origin FETCH_HEAD:${branch}`,
    );
  }

  private pushAs(mirror: string, commit: string, ...args: string[]): Promise<void> {
    return this.exchange.exclusively(async () => {
      await this.exchange.remote.push(...args);
      await this.run.repository.setRef(mirror, commit);
    });
  }
}
