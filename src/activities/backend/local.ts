import { join } from 'node:path';
import { Checkout } from '../../workspace/git/user-checkout.js';
import { readIfThere } from '../../lib/files.js';
import { oneLine } from '../../lib/text.js';
import { commitEdits, planInCheckout } from '../state/plan-edits.js';
import type { RunContext } from '../context.js';
import type { RunBackend } from './backend.js';
import { currentTip } from '../commit/tip.js';

/** A run on one machine, in the user's own repository. */
export class LocalBackend implements RunBackend {
  readonly machine = 'local';
  private readonly checkout: Checkout;

  constructor(private readonly run: RunContext) {
    this.checkout = new Checkout(run.repository);
  }

  async pull(): Promise<void> {}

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
    const taken =
      isCheckedOut && state.head && state.dirty.length ? await this.commitUserEdits(state.dirty, state.head) : [];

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
  private async commitUserEdits(dirty: string[], head: string): Promise<string[]> {
    const { run } = this;
    const tip = await currentTip(run);
    const { commit, taken } = await commitEdits(run, dirty, head, tip);
    if (commit !== tip) {
      if (!(await this.moveTip(tip, commit))) return [];
      run.record({
        type: 'tip-moved',
        commit,
        cause: 'bookkeeping',
        message: `Committed ${[...taken.keys()].join(', ')}.`,
        requeued: [],
      });
    }
    // A file that was saved again meanwhile is left for the next sync.
    const isAsRead = (path: string, content?: Buffer): boolean =>
      String(readIfThere(join(run.manifest.root, path))) === String(content);
    return [...taken].filter(([path, content]) => isAsRead(path, content)).map(([path]) => path);
  }
}

export function recordPublishing(run: RunContext, tip: string, refusal: string | undefined, hint: string): void {
  const { published, lagging } = run.state;
  const message =
    refusal === undefined ? undefined : `${run.manifest.branch} lags behind the run: ${oneLine(refusal, 400)} ${hint}`;
  if (!message && (published !== tip || lagging)) run.record({ type: 'published', commit: tip });
  else if (message && message !== lagging) run.record({ type: 'lagging', message });
}
