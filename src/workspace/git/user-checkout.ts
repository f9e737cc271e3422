import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { homePath } from '../../lib/config/home.js';
import { killOwned, ownerEnv } from '../../lib/process/kill-owned.js';
import { withLock } from '../../lib/lock.js';
import { readIfThere, readRecord, writeRecord } from '../../lib/files.js';
import { digest } from '../../lib/text.js';
import type { Git, GitResult } from './git.js';
import type { Repository } from './repository.js';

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
  to?: string;
}

/** The user's own working copy. Git decides what is safe here: nothing is ever forced. */
export class Checkout {
  /** Our records about this checkout. */
  readonly records: string;
  private readonly owner: string;
  private readonly git: Git;

  constructor(private readonly repository: Repository) {
    this.records = homePath('checkouts', digest(repository.root, 16));
    this.owner = `checkout.${digest(this.records, 16)}`;
    this.git = repository.git.with({ env: ownerEnv(this.owner) });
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
  fastForward(branch: string, tip: string, taken: string[]): Promise<string | undefined> {
    const { git } = this;
    return this.withIntent({ branch, to: tip }, async () => {
      const undo = taken.length ? await this.stageEdits(taken, tip) : undefined;
      const refused = refusal(
        await git.try([
          'merge',
          '-q',
          '--ff-only',
          '--no-autostash',
          '--no-overwrite-ignore',
          '--no-verify-signatures',
          tip,
        ]),
      );
      if (refused) await undo?.();
      return refused;
    });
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
    const intent = readRecord<Intent>(join(this.records, 'intent.json'));
    if (!intent) return;
    await killOwned(this.owner);
    const { gitDir, commonDir } = this.repository;
    const locks = [
      ...['index', 'HEAD', 'ORIG_HEAD', 'AUTO_MERGE'].map((name) => join(gitDir, name)),
      join(commonDir, 'refs/heads', intent.branch),
    ];
    for (const path of locks) rmSync(`${path}.lock`, { force: true });
    const head = await this.repository.resolve('HEAD');
    if (head && intent.to && head !== intent.to) {
      const ours = [];
      for (const path of await this.repository.changedPaths(head, intent.to))
        if (await this.isPartOf(intent.to, path)) ours.push(path);
      if (ours.length)
        await this.git.run(['reset', '-q', head, '--pathspec-from-file=-', '--pathspec-file-nul'], ours.join('\0'));
      await this.writeFromIndex(ours, head);
    }
    rmSync(join(this.records, 'intent.json'));
  }

  /** Whether the working file is that commit's, or the beginning of it. Anything else is the user's. */
  private async isPartOf(commit: string, path: string): Promise<boolean> {
    const onDisk = readIfThere(join(this.repository.root, path));
    const whole = await this.repository.files(commit).read(path);
    return !onDisk || Boolean(whole?.subarray(0, onDisk.length).equals(onDisk));
  }

  private async stageEdits(paths: string[], tip: string): Promise<() => Promise<void>> {
    const { git } = this;
    const { root } = this.repository;
    const pathspec = ['--pathspec-from-file=-', '--pathspec-file-nul'];
    const before = paths.map((path) => [join(root, path), readIfThere(join(root, path))] as const);
    if ((await git.try(['reset', '-q', tip, ...pathspec], paths.join('\0'))).ok) await this.writeFromIndex(paths, tip);
    return async () => {
      await git.try(['reset', '-q', ...pathspec], paths.join('\0'));
      for (const [path, content] of before) {
        if (!content) rmSync(path, { force: true });
        else if (!readIfThere(path)?.equals(content)) writeFileSync(path, content);
      }
    };
  }

  private async writeFromIndex(paths: string[], commit: string): Promise<void> {
    const present = [];
    for (const path of paths) {
      if (await this.repository.resolve(`${commit}:${path}`)) present.push(path);
      else if (existsSync(join(this.repository.root, path))) rmSync(join(this.repository.root, path));
    }
    if (present.length) await this.git.run(['checkout-index', '-f', '-u', '-z', '--stdin'], present.join('\0'));
  }

  private withIntent<T>(intent: Intent, action: () => Promise<T>): Promise<T> {
    return withLock(join(this.records, 'change.lock'), async () => {
      await this.undoIntent();
      writeRecord(join(this.records, 'intent.json'), intent);
      const result = await action();
      rmSync(join(this.records, 'intent.json'));
      return result;
    });
  }
}

function refusal({ ok, stderr }: GitResult): string | undefined {
  if (/No space left on device/.test(stderr)) throw new Error(stderr);
  return ok ? undefined : stderr.replace(/^(error|fatal): |^Aborting$|^hint:.*/gm, '').trim();
}
