import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { homePath } from '../../lib/config/home.js';
import { flushFiles, readIfThere, readRecordIfWhole, writeRecord } from '../../lib/files.js';
import { withLock } from '../../lib/lock.js';
import { bootId } from '../../lib/process/boot-id.js';
import { killOwned, ownerEnv } from '../../lib/process/kill-owned.js';
import { digest } from '../../lib/text.js';
import { GitStoppedError } from './errors.js';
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
        if (taken.length) unstage = await this.stageEdits(taken, tip);
        const refused = refusal(await this.git.try(merge));
        if (refused) await unstage?.();
        return refused;
      });
    } catch (error) {
      if (!(error instanceof GitStoppedError)) throw error;
      await this.recover();
      await unstage?.();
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
    const { gitDir, commonDir } = this.repository;
    const branch = intent?.branch ?? (await this.git.try(['branch', '--show-current'])).stdout;
    const locks = [
      ...['index', 'HEAD', 'ORIG_HEAD', 'AUTO_MERGE'].map((name) => join(gitDir, name)),
      join(commonDir, 'refs/heads', branch),
    ];
    for (const path of locks) rmSync(`${path}.lock`, { force: true });

    const head = await this.repository.resolve('HEAD');
    if (head && intent?.to) {
      if (head !== intent.to) await this.files.undoUpdate(head, intent.to);
      else if (intent.from && intent.boot !== bootId()) await this.files.finishUpdate(intent.from, head);
    }
    rmSync(record);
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
      const result = await action();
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
  return ok ? undefined : stderr.replace(/^(error|fatal): |^Aborting$|^hint:.*/gm, '').trim();
}
