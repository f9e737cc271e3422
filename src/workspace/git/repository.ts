import { rmSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { oneLine } from '../../lib/text.js';
import type { PlanFiles } from '../../plan/types.js';
import { GitError, GitStoppedError, isCutShort, SigningError } from './errors.js';
import { Git, listRefs, STAND_IN_IDENTITY } from './git.js';
import { deleteWithoutStaleLock } from './packed-refs-lock.js';
import { BatchProcess } from './batch-process.js';

interface GitObject {
  id: string;
  type: string;
  content: Buffer;
}

/** One commit's change to the files of its parent. */
export interface Change {
  commit: string;
  base: string;
}

const OBJECT_HEADER = /^([0-9a-f]+) (\w+) (\d+)$/;
/** Time to touch a hardware key. A signer that takes longer is waiting for a passphrase that nobody will type. */
const SIGNING_TIMEOUT_MS = 30_000;

/** A repository's objects and refs. Nothing here touches a working copy. */
export class Repository {
  readonly git: Git;
  /** Who commits: the repository's own identity, or a stand-in where it has none. */
  readonly identity: Record<string, string>;
  signingTimeoutMs = SIGNING_TIMEOUT_MS;
  private readonly objects: BatchProcess;
  private readonly refs: BatchProcess;

  private constructor(
    git: Git,
    readonly gitDir: string,
    readonly commonDir: string,
    readonly config: Map<string, string>,
  ) {
    const known = (key: string): string | undefined =>
      config.get(key) || (key === 'user.email' ? process.env.EMAIL : '');
    this.identity = Object.fromEntries(
      Object.entries(STAND_IN_IDENTITY).map(([key, standIn]) => [key, known(key) || standIn]),
    );
    this.git = git.with({ config: this.identity });
    this.objects = new BatchProcess(this.git, ['cat-file', '--batch']);
    this.refs = new BatchProcess(this.git, ['update-ref', '--stdin']);
  }

  static async open(root: string, env: Record<string, string> = {}): Promise<Repository> {
    const git = new Git(root, { env });
    const [folders, settings] = await Promise.all([
      git.run(['rev-parse', '--git-dir', '--git-common-dir']),
      git.list(['config', '--list', '-z']),
    ]);
    const [gitDir = '', commonDir = ''] = folders.split('\n').map((folder) => resolve(root, folder));
    const config = settings.map((setting): [string, string] => {
      const [key = '', ...value] = setting.split('\n');
      return [key, value.length ? value.join('\n') : 'true'];
    });
    return new Repository(git, gitDir, commonDir, new Map(config));
  }

  get root(): string {
    return this.git.cwd;
  }

  get signsCommits(): boolean {
    return /^(true|yes|on|1)$/i.test(this.config.get('commit.gpgsign') ?? '');
  }

  close(): void {
    this.objects.close();
    this.refs.close();
  }

  async resolve(revision: string): Promise<string | undefined> {
    return (await this.object(revision))?.id;
  }

  files(commit: string): PlanFiles {
    return {
      read: async (path) => {
        const object = await this.object(`${commit}:${path}`);
        return object?.type === 'blob' ? object.content : undefined;
      },
      list: async (path) => {
        const object = await this.object(`${commit}:${path === '.' ? '' : path}`);
        return object?.type === 'tree' ? parseTreeNames(object) : undefined;
      },
    };
  }

  async setRef(ref: string, commit: string): Promise<void> {
    await this.changeRefs([['update', ref, commit]]);
  }

  /** False if the ref no longer holds `from`. */
  async swapRef(ref: string, from: string, to: string): Promise<boolean> {
    try {
      await this.changeRefs([['update', ref, to, from]]);
      return true;
    } catch (error) {
      if (error instanceof GitError && !isCutShort(error) && (await this.resolve(ref)) !== from) return false;
      throw error;
    }
  }

  async deleteRefs(refs: string[]): Promise<void> {
    await deleteWithoutStaleLock(this.commonDir, () => this.changeRefs(refs.map((ref) => ['delete', ref])));
  }

  listRefs(...prefixes: string[]): Promise<Map<string, string>> {
    return listRefs(this.git, ...prefixes);
  }

  async isAncestor(ancestor: string, commit: string): Promise<boolean> {
    return ancestor === commit || (await this.git.try(['merge-base', '--is-ancestor', ancestor, commit])).ok;
  }

  changedPaths(from: string, to: string): Promise<string[]> {
    return this.git.list(['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, to]);
  }

  /** `public` commits may reach a branch, so they are signed if the repository signs. That may throw `SigningError`. */
  async commitTree(
    tree: string,
    parents: string | string[] | undefined,
    message: string,
    audience?: 'public',
  ): Promise<string> {
    const write = (git: Git, ...flags: string[]): Promise<string> =>
      git.run(
        ['commit-tree', ...flags, ...[parents ?? []].flat().flatMap((parent) => ['-p', parent]), tree],
        `${message}\n`,
      );
    if (!audience || !this.signsCommits) return write(this.git);
    try {
      return await write(this.git.with({ timeoutMs: this.signingTimeoutMs }), '-S');
    } catch (error) {
      if (!(error instanceof GitError) || error instanceof GitStoppedError) throw error;
      // Signers fail in their own words. The signer is at fault if the same commit can be made without it.
      await write(this.git);
      throw new SigningError(oneLine(error.detail, 400));
    }
  }

  /** Builds a tree in an index of its own, so that the user's is left alone. */
  async buildTree(from: string | undefined, edit: (git: Git) => Promise<unknown>): Promise<string> {
    const folder = await mkdtemp(join(tmpdir(), 'ralph-index-'));
    try {
      const git = this.git.with({ env: { GIT_INDEX_FILE: join(folder, 'index') }, config: PLAIN_INDEX });
      if (from) await git.run(['read-tree', from]);
      await edit(git);
      return await git.run(['write-tree']);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  private async changeRefs(commands: [verb: string, ref: string, ...commits: string[]][]): Promise<void> {
    // A run's refs have one writer, so a lock on one of them was left by a kill.
    for (const [, ref] of commands)
      if (ref.startsWith('refs/ralph/')) rmSync(join(this.commonDir, `${ref}.lock`), { force: true });
    await this.refs.ask(
      ['start', ...commands.map((command) => command.join(' ')), 'commit\n'].join('\n'),
      () => 'start: ok\ncommit: ok\n'.length,
    );
  }

  private async object(name: string): Promise<GitObject | undefined> {
    if (name.includes('\n')) return undefined;
    const headerOf = (answer: Buffer): RegExpExecArray | null =>
      OBJECT_HEADER.exec(answer.toString('utf8', 0, answer.indexOf('\n')));
    const answer = await this.objects.ask(`${name}\n`, (start) => {
      if (!start.includes('\n')) return undefined;
      const size = headerOf(start)?.[3];
      return start.indexOf('\n') + 1 + (size ? Number(size) + 1 : 0);
    });
    const [, id, type] = headerOf(answer) ?? [];
    return id && type ? { id, type, content: answer.subarray(answer.indexOf('\n') + 1, -1) } : undefined;
  }
}

/** Switches off what a repository may have set up for the user's own index. */
export const PLAIN_INDEX = {
  // No index of ours is read after a reboot, so none is flushed.
  'core.fsync': 'objects,reference',
  'core.sparseCheckout': 'false',
  'core.splitIndex': 'false',
  'core.fsmonitor': 'false',
  'core.untrackedCache': 'false',
  'core.ignoreStat': 'false',
  'submodule.recurse': 'false',
};

/** A tree is a row of `MODE NAME\0ID`, with the id in binary. */
function parseTreeNames({ id, content }: GitObject): string[] {
  const names = [];
  for (let at = 0; at < content.length;) {
    const end = content.indexOf(0, at);
    names.push(content.toString('utf8', content.indexOf(' ', at) + 1, end));
    at = end + 1 + id.length / 2;
  }
  return names;
}
