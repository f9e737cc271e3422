import { listRefs } from '../../workspace/git/git.js';
import type { StoredRun } from '../store.js';
import { manifestRef, type Remote } from './remote.js';

/** This machine's copy of a run's refs and of its branch. The remote decides what they hold. */
export class Mirror {
  /** Where the remote's copy of the run's branch is fetched to. */
  readonly branchRef: string;
  /** The last look at the remote found no such run: it is not pushed yet, or `clean` has removed it. */
  isMissing = false;
  private refs?: Map<string, string>;

  constructor(
    private readonly run: StoredRun,
    readonly remote: Remote,
  ) {
    this.branchRef = `refs/ralph-origin/${run.id}/branch`;
  }

  async get(ref: string): Promise<string | undefined> {
    return (await this.list()).get(ref);
  }

  /** The commits of the run's refs in that folder. */
  async listUnder(folder: string): Promise<string[]> {
    return [...(await this.list())].flatMap(([ref, commit]) =>
      ref.startsWith(this.run.ref(folder, '')) ? commit : [],
    );
  }

  /** For a ref that this machine has just pushed. */
  async set(ref: string, commit: string): Promise<void> {
    await this.remote.git.run(['update-ref', ref, commit]);
    this.note(ref, commit);
  }

  /** For a ref that was set by other means. */
  note(ref: string, commit: string): void {
    this.refs?.set(ref, commit);
  }

  async fetch(): Promise<void> {
    const all = this.run.ref('*');
    this.refs = undefined;
    // As a pattern, a branch that was deleted is no error.
    await this.remote.fetch(`+${all}:${all}`, `+refs/heads/${this.run.manifest.branch}*:${this.branchRef}*`);
  }

  /** Asks the remote what it holds, and fetches only if that differs. */
  async fetchIfChanged(): Promise<void> {
    const branch = `refs/heads/${this.run.manifest.branch}`;
    const theirs = await this.remote.listRefs(this.run.ref('*'), branch);
    this.isMissing = !theirs.has(manifestRef(this.run.id));
    const differsFrom = (ours: Map<string, string>): boolean =>
      [...theirs].some(([ref, commit]) => ours.get(ref === branch ? this.branchRef : ref) !== commit);
    if (!differsFrom(await this.list())) return;
    // Another command on this machine may have fetched it.
    this.refs = undefined;
    if (differsFrom(await this.list())) await this.fetch();
  }

  private async list(): Promise<Map<string, string>> {
    return (this.refs ??= await listRefs(this.remote.git, this.run.ref(), this.branchRef));
  }
}
