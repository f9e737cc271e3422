import { coalesce } from '../../lib/coalesce.js';
import { digest } from '../../lib/text.js';
import type { JournalSync } from '../../run/fleet/journal-sync.js';
import { GitError } from '../../workspace/git/errors.js';
import type { Needs } from '../services.js';
import type { RunBackend } from './backend.js';

/** A run that many machines work on. The remote decides: a local ref only mirrors what was pushed. */
export class FleetBackend implements RunBackend {
  readonly isOnlyWorker = false;
  readonly hasCheckout = false;
  readonly landsInBatches = true;
  private readonly branch: string;

  constructor(
    private readonly run: Needs<'stored' | 'repository'>,
    readonly machine: string,
    private readonly journal: JournalSync,
    private readonly afterPull: () => Promise<void>,
  ) {
    this.branch = `refs/heads/${run.stored.manifest.branch}`;
  }

  nameJob(turn: number): string {
    return `${turn}-${digest(this.machine, 4)}`;
  }

  async pull(): Promise<void> {
    await this.journal.sync();
    // The base branch is no part of the run's refs, and matters only while it is being merged.
    const { mergeRequest } = this.run.stored.journal.state;
    if (mergeRequest) await this.journal.exclusively(() => this.copyBranch(mergeRequest.branch));
    await this.afterPull();
  }

  async push(): Promise<void> {
    if (this.journal.hasUnsent) await this.journal.sync();
  }

  saveRef(ref: string, commit: string): Promise<void> {
    return this.saveRefs({ ref, commit });
  }

  /** Lanes that end together share one push. */
  private readonly saveRefs = coalesce<{ ref: string; commit: string }>(async (refs) => {
    const { remote, mirror } = this.journal;
    // They are set here first, so that a fetch meanwhile finds nothing to write.
    for (const { ref, commit } of refs) {
      await this.run.repository.setRef(ref, commit);
      mirror.note(ref, commit);
    }
    await remote.pushLargeFiles(...refs.map(({ commit }) => commit));
    await remote.push(...refs.map(({ ref, commit }) => `+${commit}:${ref}`));
  });

  async deleteRefs(refs: string[]): Promise<void> {
    if (refs.length) await this.journal.remote.push(...refs.map((ref) => `:${ref}`));
  }

  moveTip(from: string, to: string): Promise<boolean> {
    const { mirror } = this.journal;
    const tip = this.run.stored.ref('tip');
    return this.journal.exclusively(async () => {
      // A branch that is level with the tip moves in the same push.
      let refs = (await this.branchHead()) === from ? [tip, this.branch] : [tip];
      for (; ; refs = [tip]) {
        try {
          await this.swapRefs(refs, from, to);
          return true;
        } catch (error) {
          if (!(error instanceof GitError)) throw error;
          await mirror.fetchIfChanged();
          for (const ref of refs) if ((await mirror.get(this.toLocal(ref))) !== from) return false;
          // If it is the branch that the remote refuses, the tip moves alone and `publish` says why.
          if (refs.length === 1) throw error;
        }
      }
    });
  }

  branchHead(): Promise<string | undefined> {
    return this.run.repository.resolve(this.journal.mirror.branchRef);
  }

  /** Edits reach a fleet as commits. */
  async hasEditTo(): Promise<boolean> {
    return false;
  }

  async commitUserEdits(): Promise<undefined> {}

  async publish(tip: string): Promise<{ reason: string; hint: string } | undefined> {
    const { stored } = this.run;
    const { branch } = stored.manifest;
    const reason = (await this.branchHead()) === tip ? undefined : await this.pushBranch(tip);
    const hint = `To catch up: git fetch origin ${stored.ref('tip')} && git push origin FETCH_HEAD:${branch}`;
    return reason === undefined ? undefined : { reason, hint };
  }

  /** Gives git's reason if it refuses the fast-forward. */
  private pushBranch(commit: string): Promise<string | undefined> {
    const { remote, mirror } = this.journal;
    return this.journal.exclusively(async () => {
      try {
        await remote.push(`${commit}:${this.branch}`);
      } catch (error) {
        if (error instanceof GitError) return error.message;
        throw error;
      }
      await mirror.set(mirror.branchRef, commit);
      return undefined;
    });
  }

  /** The worker's clone is bare, so its branches can mirror the remote's. */
  private async copyBranch(branch: string): Promise<void> {
    const ref = `refs/heads/${branch}`;
    if (!(await this.journal.remote.copyRefs(ref)).has(ref)) await this.run.repository.deleteRefs([ref]);
  }

  private async swapRefs(refs: string[], from: string, to: string): Promise<void> {
    const { remote, mirror } = this.journal;
    const leases = refs.map((ref) => `--force-with-lease=${ref}:${from}`);
    await remote.push('--atomic', ...leases, ...refs.map((ref) => `${to}:${ref}`));
    for (const ref of refs.map((each) => this.toLocal(each))) {
      await this.run.repository.setRef(ref, to);
      mirror.note(ref, to);
    }
  }

  private toLocal(ref: string): string {
    return ref === this.branch ? this.journal.mirror.branchRef : ref;
  }
}
