import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { homePath } from '../../lib/config/home.js';
import { flushFiles, readIfThere, readRecordIfWhole, writeRecord } from '../../lib/files.js';
import { withLock } from '../../lib/lock.js';
import { bootId } from '../../lib/process/boot-id.js';
import { killOwned, ownerEnv } from '../../lib/process/kill-owned.js';
import { digest } from '../../lib/text.js';
import { GitError, GitStoppedError, isCutShort } from './errors.js';
import type { Git, GitResult } from './git.js';
import type { Repository } from './repository.js';
import { WorkingFiles } from './working-files.js';

export interface CheckoutState {
  /** Undefined when HEAD is detached. */
  branch?: string;
  /** Undefined before the first commit. */
  head?: string;
  /** Staged, changed or untracked. */
  dirty: string[];
}

/** Written before a command changes the checkout, so that a kill in the middle of it can be undone. */
interface Intent {
  branch: string;
  from?: string;
  to?: string;
  boot?: string;
}

/** The user's own working copy. Git decides what is safe here: nothing is ever forced. */
export class Checkout {
  /** Our records about this checkout. */
  readonly records: string;
  private readonly owner: string;
  private readonly git: Git;
  private readonly files: WorkingFiles;

  constructor(private readonly repository: Repository) {
    this.records = homePath('checkouts', digest(repository.root, 16));
    this.owner = `checkout.${digest(this.records, 16)}`;
    this.git = repository.git.with({ env: ownerEnv(this.owner) });
    this.files = new WorkingFiles(repository, this.git);
  }

  /** With `paths`, looks at those alone. */
  async state(paths?: string[]): Promise<CheckoutState> {
    const flags = ['--porcelain=v2', '-z', '--branch', '--no-ahead-behind', '--no-renames', '--untracked-files=all'];
    const lines = await this.git.list(['status', ...flags, '--', ...(paths ?? [])]);
    const header = (name: string, none: string): string | undefined => {
      const value = lines.find((line) => line.startsWith(`# branch.${name} `))?.split(' ')[2];
      return value === none ? undefined : value;
    };
    const dirty = lines.flatMap((line) => /^(?:\?|1(?: \S+){7}|u(?: \S+){9}) (.*)$/s.exec(line)?.[1] ?? []);
    return { branch: header('head', '(detached)'), head: header('oid', '(initial)'), dirty: [...new Set(dirty)] };
  }

  async isOn(branch: string): Promise<boolean> {
    // Git has to be asked only if the file says otherwise, since a repository may keep its refs in another form.
    if (readIfThere(join(this.repository.gitDir, 'HEAD'))?.toString() === `ref: refs/heads/${branch}\n`) return true;
    return (await this.git.try(['branch', '--show-current'])).stdout === branch;
  }

  /** Gives git's reason if it refuses. */
  async switchTo(branch: string): Promise<string | undefined> {
    const to = await this.repository.resolve(`refs/heads/${branch}`);
    const args = ['switch', '-q', '--no-guess', '--no-overwrite-ignore', ...(to ? [] : ['--no-track', '-c']), branch];
    return refusal(await this.withIntent({ branch, to }, () => this.git.try(args)));
  }

  /** Gives a branch with no commit yet its first, leaving the working files as they are. */
  async beginAt(branch: string, commit: string): Promise<void> {
    await this.withIntent({ branch }, async () => {
      await this.git.run(['read-tree', '--reset', commit]);
      await this.repository.setRef(`refs/heads/${branch}`, commit);
    });
  }

  /**
   * Brings the checked-out branch up to `tip`, or gives git's reason for refusing.
   * `taken` are the user's edited files that `tip` already contains, which must not stand in the way.
   */
  async fastForward(branch: string, tip: string, taken: string[]): Promise<string | undefined> {
    const merge = [
      'merge',
      '-q',
      '--ff-only',
      '--no-autostash',
      '--no-overwrite-ignore',
      '--no-verify-signatures',
      tip,
    ];
    let unstage: (() => Promise<void>) | undefined;
    try {
      return await this.withIntent({ branch, to: tip }, async () => {
        try {
          if (taken.length) unstage = await this.stageEdits(taken, tip);
        } catch (error) {
          // The user's own git is at work. If the intent stayed on record, that lock would later be taken for ours.
          if (error instanceof GitError && error.detail.includes('index.lock')) return describeRefusal(error.detail);
          throw error;
        }
        const refused = refusal(await this.git.try(merge));
        if (refused) await unstage?.();
        return refused;
      });
    } catch (error) {
      if (!(error instanceof GitStoppedError)) throw error;
      if (unstage) await this.withIntent({ branch }, unstage);
      return error.message;
    }
  }

  /** For a branch that is not checked out here. Git refuses if it is checked out or being rebased elsewhere. */
  async advance(branch: string, tip: string): Promise<string | undefined> {
    const args = [
      'fetch',
      '--no-write-fetch-head',
      '--no-recurse-submodules',
      '--no-tags',
      '.',
      `${tip}:refs/heads/${branch}`,
    ];
    return refusal(await this.withIntent({ branch }, () => this.git.try(args)));
  }

  /** Clears what a killed command of ours left: its locks, and files that it had begun to replace. */
  async recover(): Promise<void> {
    if (existsSync(join(this.records, 'intent.json')))
      await withLock(join(this.records, 'change.lock'), () => this.undoIntent());
  }

  private async undoIntent(): Promise<void> {
    const record = join(this.records, 'intent.json');
    if (!existsSync(record)) return;
    // A damaged record still tells that the locks are ours, though not which files are.
    const intent = readRecordIfWhole<Intent>(record);
    await killOwned(this.owner);
    const branch = intent?.branch ?? (await this.git.try(['branch', '--show-current'])).stdout;
    this.removeLocks(branch);
    try {
      if (intent) await this.mendFiles(intent);
    } catch (error) {
      if (isCutShort(error)) this.removeLocks(branch);
      throw error;
    }
    rmSync(record);
  }

  private async mendFiles({ from, to, boot }: Intent): Promise<void> {
    const head = await this.repository.resolve('HEAD');
    if (!head || !to) return;
    if (head !== to) await this.files.undoUpdate(head, to);
    else if (from && boot !== bootId()) await this.files.finishUpdate(from, head);
  }

  private removeLocks(branch: string): void {
    const { gitDir, commonDir } = this.repository;
    const locked = [
      ...['index', 'HEAD', 'ORIG_HEAD', 'AUTO_MERGE'].map((name) => join(gitDir, name)),
      join(commonDir, 'refs/heads', branch),
    ];
    for (const path of locked) rmSync(`${path}.lock`, { force: true });
  }

  /** Gives what puts the files back as they were. */
  private async stageEdits(paths: string[], tip: string): Promise<() => Promise<void>> {
    const { root } = this.repository;
    const before = paths.map((path) => [path, readIfThere(join(root, path))] as const);
    await this.files.reset(paths, tip);
    return async () => {
      await this.git.try(['reset', '-q', '--pathspec-from-file=-', '--pathspec-file-nul'], paths.join('\0'));
      for (const [path, content] of before) if (!content) this.files.remove(path);
      for (const [path, content] of before) {
        if (!content || readIfThere(join(root, path))?.equals(content)) continue;
        mkdirSync(dirname(join(root, path)), { recursive: true });
        writeFileSync(join(root, path), content);
      }
    };
  }

  private withIntent<T>({ branch, to }: Intent, action: () => Promise<T>): Promise<T> {
    const { repository } = this;
    const record = join(this.records, 'intent.json');
    return withLock(join(this.records, 'change.lock'), async () => {
      await this.undoIntent();
      const from = await repository.resolve('HEAD');
      writeRecord(record, { branch, from, to, boot: bootId() } satisfies Intent, { flush: true });
      const result = await action().catch(async (error: unknown) => {
        // The run may end here, and the user's own git must not have to wait for the next.
        if (isCutShort(error)) await this.undoIntent();
        throw error;
      });
      // Git never flushes working files. One that a power cut emptied would later pass for the user's edit.
      if (from && to && from !== to) await flushFiles(repository.root, await repository.changedPaths(from, to));
      rmSync(record);
      // A record that came back after a power cut would lay claim to the user's own locks and files.
      await flushFiles(this.records, ['intent.json']);
      return result;
    });
  }
}

function refusal({ ok, stderr }: GitResult): string | undefined {
  if (/No space left on device/.test(stderr)) throw new Error(stderr);
  return ok ? undefined : describeRefusal(stderr);
}

const describeRefusal = (stderr: string): string => stderr.replace(/^(error|fatal): |^Aborting$|^hint:.*/gm, '').trim();
