import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ZodType } from 'zod';
import { messageOf, UsageError } from '../../lib/errors.js';
import { Git, GitError, STAND_IN_IDENTITY } from '../../workspace/git/git.js';
import { parseJson } from '../../workspace/manifests.js';
import { manifestSchema, toStoredManifest, type Manifest } from '../manifest.js';

const NETWORK_TIMEOUT_MS = 120_000;
const RETRY_MS = 2000;
const FLEET_REF = 'refs/ralph/fleet';

/** The remote gave no answer, which is not a refusal. */
export class Unreachable extends Error {}

/** The `origin` that a fleet shares. Its records are commits with no files, whose message is JSON. */
export class Remote {
  readonly git: Git;
  private emptyTree?: string;

  /** An outage is waited out for `patienceMs`. */
  constructor(
    root: string,
    private readonly timeoutMs = 0,
  ) {
    const config = { ...STAND_IN_IDENTITY, 'i18n.commitEncoding': 'utf-8' };
    this.git = new Git(root, { timeoutMs: NETWORK_TIMEOUT_MS, config });
  }

  async fetch(...refspecs: string[]): Promise<void> {
    await this.call([
      'fetch',
      '-q',
      '--no-tags',
      '--no-write-fetch-head',
      '--no-recurse-submodules',
      '--refmap=',
      'origin',
      ...refspecs,
    ]);
  }

  async push(...args: string[]): Promise<void> {
    await this.call(['push', '-q', '--no-follow-tags', '--no-signed', 'origin', ...args]);
  }

  /** Git LFS uploads from a hook, and no hook runs here. */
  async pushLargeFiles(commit: string): Promise<void> {
    const isUsed = (
      await this.git
        .with({ env: { GIT_LITERAL_PATHSPECS: '0' } })
        .try(['grep', '-q', 'filter=lfs', commit, '--', '*.gitattributes'])
    ).ok;
    if (isUsed) await this.call(['lfs', 'push', 'origin', commit]);
  }

  async writeRecord(records: unknown[], parent?: string): Promise<string> {
    this.emptyTree ??= await this.git.run(['mktree'], '');
    const message = records.map((record) => `${JSON.stringify(record)}\n`).join('');
    return this.git.run(['commit-tree', ...(parent ? ['-p', parent] : []), this.emptyTree], message);
  }

  /** A record that does not fit the schema is left out. */
  async readRecords<T>(revisions: string[], schema: ZodType<T>): Promise<T[]> {
    const messages = await this.git.run(
      ['rev-list', '--format=%B', '--no-commit-header', '--stdin'],
      `${revisions.join('\n')}\n`,
    );
    return messages.split('\n').flatMap((line) => schema.safeParse(parseJson(line)).data ?? []);
  }

  /** Named after a ref on the remote, since each machine may spell the remote's address its own way. */
  async taskQueue(): Promise<string> {
    const find = async (): Promise<string> => (await this.call(['ls-remote', 'origin', FLEET_REF])).slice(0, 12);
    if (!(await find())) {
      // If another machine gets there first, its name holds.
      await this.push(`${await this.writeRecord([randomUUID()])}:${FLEET_REF}`).catch(async (error: unknown) => {
        if (!(await find())) throw error;
      });
    }
    return `ralph-fleet-${await find()}`;
  }

  async publishManifest(manifest: Manifest): Promise<void> {
    await this.push(
      `+${await this.writeRecord([toStoredManifest({ ...manifest, root: '' })])}:refs/ralph/${manifest.id}/manifest`,
    );
  }

  /** With `*`, those of all runs. */
  async manifests(id: string): Promise<Manifest[]> {
    const listed = await this.call(['ls-remote', 'origin', `refs/ralph/${id}/manifest`]);
    const refs = listed.split('\n').flatMap((line) => line.split('\t')[1] ?? []);
    if (!refs.length) return [];
    await this.fetch(...refs.map((ref) => `+${ref}:${ref}`));
    const manifests = await this.readRecords(refs, manifestSchema);
    return manifests
      .filter((manifest) => refs.includes(`refs/ralph/${manifest.id}/manifest`))
      .map((manifest) => ({ ...manifest, root: this.git.cwd }));
  }

  private async call(args: string[]): Promise<string> {
    for (const deadline = Date.now() + this.timeoutMs; ; await sleep(RETRY_MS)) {
      const { ok, exitCode, stdout, stderr } = await this.git
        .try(args)
        .catch((error: unknown) => ({ ok: false, exitCode: 128, stdout: '', stderr: messageOf(error) }));
      if (ok) return stdout;
      if (exitCode !== 128) throw new GitError(args, stderr);
      if (Date.now() >= deadline) throw new Unreachable(`origin cannot be reached: ${stderr.trim()}`);
    }
  }
}

export async function findFleetTaskQueue(root: string): Promise<string> {
  return new Remote(root).taskQueue().catch((error: unknown) => {
    throw new UsageError(`A fleet needs a remote named origin that you may push to. ${messageOf(error)}`);
  });
}
