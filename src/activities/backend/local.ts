import { join } from 'node:path';
import { readIfThere } from '../../lib/files.js';
import { LOCAL_MACHINE } from '../../run/run-state.js';
import { Checkout } from '../../workspace/git/user-checkout.js';
import type { Needs } from '../services.js';
import { commitEdits } from '../state/plan-edits.js';
import { describeStrandedTicks } from '../state/stranded-ticks.js';
import type { EditsCommit, RunBackend } from './backend.js';

export type BackendNeeds = Needs<'stored' | 'repository' | 'recorder' | 'redactor' | 'plans'>;

/** A run on one machine, in the user's own repository. */
export class LocalBackend implements RunBackend {
  readonly machine = LOCAL_MACHINE;
  readonly isOnlyWorker = true;
  readonly hasCheckout = true;
  readonly landsInBatches = false;
  private readonly checkout: Checkout;

  constructor(private readonly run: BackendNeeds) {
    this.checkout = new Checkout(run.repository);
  }

  nameJob(turn: number): string {
    return String(turn);
  }

  async pull(): Promise<void> {
    this.run.stored.journal.refresh();
  }

  async push(): Promise<void> {}

  saveRef(ref: string, commit: string): Promise<void> {
    return this.run.repository.setRef(ref, commit);
  }

  deleteRefs(refs: string[]): Promise<void> {
    return this.run.repository.deleteRefs(refs);
  }

  moveTip(from: string, to: string): Promise<boolean> {
    return this.run.repository.swapRef(this.run.stored.ref('tip'), from, to);
  }

  branchHead(): Promise<string | undefined> {
    return this.run.repository.resolve(`refs/heads/${this.run.stored.manifest.branch}`);
  }

  hasEditTo(key: string, tip: string): Promise<boolean> {
    return this.run.plans.isEditedIn(this.run.stored.manifest.root, tip, key);
  }

  async commitUserEdits(tip: string): Promise<EditsCommit | undefined> {
    const { branch, planPaths } = this.run.stored.manifest;
    await this.checkout.recover();
    const { head, dirty, branch: current } = await this.checkout.state(planPaths.autoCommitted);
    if (current !== branch || !head || !dirty.length) return undefined;

    const { repository, stored, recorder } = this.run;
    const stranded = await describeStrandedTicks(repository, stored.manifest, tip);
    if (!stranded) return commitEdits(this.run, dirty, head, tip);
    if (!recorder.state.halt) recorder.record({ type: 'halted', message: stranded });
    return undefined;
  }

  async publish(tip: string, edits?: EditsCommit): Promise<{ reason: string; hint: string } | undefined> {
    const { stored } = this.run;
    const { root, branch } = stored.manifest;
    if ((await this.branchHead()) === tip) return undefined;
    // A file that was saved again meanwhile is left for the next sync.
    const taken = [...(edits?.taken ?? [])]
      .filter(([path, content]) => String(readIfThere(join(root, path))) === String(content))
      .map(([path]) => path);
    const reason = await ((await this.checkout.isOn(branch))
      ? this.checkout.fastForward(branch, tip, taken)
      : this.checkout.advance(branch, tip));
    const hint = `On ${branch}, clear what is in the way and run: git merge --ff-only ${stored.ref('tip')}`;
    return reason === undefined ? undefined : { reason, hint };
  }
}
