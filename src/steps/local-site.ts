import { join } from 'node:path';
import { Checkout } from '../repo/checkout.js';
import { readIfThere } from '../support/files.js';
import { oneLine } from '../support/text.js';
import { commitEdits, planInCheckout } from './edits.js';
import type { OpenRun } from './open-run.js';
import type { Site } from './site.js';
import { currentTip } from './tip.js';

/** A run on one machine, in the user's own repository. */
export class LocalSite implements Site {
  readonly machine = 'local';
  private readonly checkout: Checkout;

  constructor(private readonly run: OpenRun) {
    this.checkout = new Checkout(run.repository);
  }

  async pull(): Promise<void> {}

  async push(): Promise<void> {}

  keep(ref: string, commit: string): Promise<void> {
    return this.run.repository.setRef(ref, commit);
  }

  forget(refs: string[]): Promise<void> {
    return this.run.repository.deleteRefs(refs);
  }

  moveTip(from: string, to: string): Promise<boolean> {
    return this.run.repository.swapRef(this.run.stored.ref('tip'), from, to);
  }

  branchHead(): Promise<string | undefined> {
    return this.run.repository.resolve(`refs/heads/${this.run.manifest.branch}`);
  }

  async hasEditTo(key: string): Promise<boolean> {
    const { run } = this;
    const tip = await currentTip(run);
    const plan = await run.plans.at(tip);
    const task = plan.tasks.find((task) => task.key === key);
    if (!task || run.plans.isInPlace) return false;
    const committed =
      task.file === plan.record.path ? plan.record.content : await run.repository.files(tip).read(task.file);
    if (committed && readIfThere(join(run.manifest.root, task.file))?.equals(committed)) return false;
    const edited = await planInCheckout(run).catch(() => plan);
    return edited.tasks.find((task) => task.key === key)?.wording !== task.wording;
  }

  async publish(): Promise<void> {
    const { run, checkout } = this;
    const { branch, papers } = run.manifest;
    await checkout.recover();
    const state = await checkout.state(papers.belongings);
    const isCheckedOut = state.branch === branch;
    const taken = isCheckedOut && state.head && state.dirty.length ? await this.takeUp(state.dirty, state.head) : [];

    const tip = await currentTip(run);
    let refusal: string | undefined;
    if ((await this.branchHead()) !== tip) {
      refusal = await (isCheckedOut ? checkout.fastForward(branch, tip, taken) : checkout.advance(branch, tip));
    }
    recordPublishing(
      run,
      tip,
      refusal,
      `On ${branch}, clear what is in the way and run: git merge --ff-only ${run.stored.ref('tip')}`,
    );
  }

  /** Gives the files whose edits the tip now holds. */
  private async takeUp(dirty: string[], head: string): Promise<string[]> {
    const { run } = this;
    const tip = await currentTip(run);
    const { commit, taken } = await commitEdits(run, dirty, head, tip);
    if (commit !== tip) {
      if (!(await this.moveTip(tip, commit))) return [];
      run.note({
        type: 'tip-moved',
        commit,
        cause: 'bookkeeping',
        message: `Committed ${[...taken.keys()].join(', ')}.`,
        requeued: [],
      });
    }
    // A file that was saved again meanwhile is left for the next look.
    const isAsRead = (path: string, content?: Buffer): boolean =>
      String(readIfThere(join(run.manifest.root, path))) === String(content);
    return [...taken].filter(([path, content]) => isAsRead(path, content)).map(([path]) => path);
  }
}

export function recordPublishing(run: OpenRun, tip: string, refusal: string | undefined, cure: string): void {
  const { published, lagging } = run.ledger;
  const message =
    refusal === undefined ? undefined : `${run.manifest.branch} lags behind the run: ${oneLine(refusal, 400)} ${cure}`;
  if (!message && (published !== tip || lagging)) run.note({ type: 'published', commit: tip });
  else if (message && message !== lagging) run.note({ type: 'lagging', message });
}
