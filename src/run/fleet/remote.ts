import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ZodType } from 'zod';
import { messageOf, UsageError } from '../../lib/errors.js';
import { oneLine } from '../../lib/text.js';
import { Git, GitError, listRefs, STAND_IN_IDENTITY } from '../../workspace/git/git.js';
import { parseJson } from '../../workspace/manifests.js';
import { manifestSchema, type Manifest } from '../manifest.js';

const NETWORK_TIMEOUT_MS = 120_000;
const RETRY_MS = 2000;
const FLEET_REF = 'refs/ralph/fleet';

/** Git exits with 128 for an outage and for a refusal alike, so only its words tell them apart. */
const REFUSAL =
  /authentication failed|could not read (username|password)|returned error: 40[13]|permission denied|permission to \S+ denied|access denied|repository (\S+ )?not found|host key verification failed|(not allowed|not authorized) to|marked as read only/i;

/** The remote or Temporal gave no answer, which is not a refusal. */
export class Unreachable extends Error {}

/** The remote does not accept this machine's credentials, so waiting does not help. */
export class CredentialsRefused extends UsageError {
  constructor(stderr: string) {
    super(`origin refuses this machine's credentials: ${oneLine(stderr, 400)}`);
  }
}

/** The `origin` that a fleet shares. Its records are commits with no files, whose message is JSON. */
export class Remote {
  readonly git: Git;
  private emptyTree?: string;

  /** An outage is waited out for `timeoutMs`. */
  constructor(
    root: string,
    private readonly timeoutMs = 0,
  ) {
    const config = { ...STAND_IN_IDENTITY, 'i18n.commitEncoding': 'utf-8' };
    this.git = new Git(root, { timeoutMs: NETWORK_TIMEOUT_MS, config });
  }

  /** The commit of each of the remote's refs that fits one of the patterns. */
  async listRefs(...patterns: string[]): Promise<Map<string, string>> {
    const lines = (await this.call(['ls-remote', 'origin', ...patterns])).split('\n').filter(Boolean);
    return new Map(lines.map((line) => line.split('\t').reverse() as [string, string]));
  }

  async fetch(...refspecs: string[]): Promise<void> {
    const flags = ['-q', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--refmap='];
    await this.call(['fetch', ...flags, 'origin', ...refspecs]);
  }

  /** Copies the refs that fit the pattern, under their own names, and fetches only those that differ. Gives them all. */
  async copyRefs(pattern: string): Promise<Map<string, string>> {
    const theirs = await this.listRefs(pattern);
    const ours = theirs.size ? await listRefs(this.git, ...theirs.keys()) : theirs;
    const changed = [...theirs.keys()].filter((ref) => ours.get(ref) !== theirs.get(ref));
    if (changed.length) await this.fetch(...changed.map((ref) => `+${ref}:${ref}`));
    return theirs;
  }

  async push(...args: string[]): Promise<void> {
    await this.call(['push', '-q', '--no-follow-tags', '--no-signed', 'origin', ...args]);
  }

  /** Git LFS uploads from a hook, and no hook runs here. */
  async pushLargeFiles(...commits: string[]): Promise<void> {
    const search = ['grep', '-q', 'filter=lfs', ...commits, '--', '*.gitattributes'];
    const { ok: isUsed } = await this.git.with({ env: { GIT_LITERAL_PATHSPECS: '0' } }).try(search);
    if (isUsed) await this.call(['lfs', 'push', 'origin', ...commits]);
  }

  async writeRecord(records: unknown[]): Promise<string> {
    this.emptyTree ??= await this.git.run(['mktree'], '');
    const message = records.map((record) => `${JSON.stringify(record)}\n`).join('');
    return this.git.run(['commit-tree', this.emptyTree], message);
  }

  /** A record that does not fit the schema is left out. */
  async readRecords<T>(revisions: string[], schema: ZodType<T>): Promise<T[]> {
    if (!revisions.length) return [];
    const messages = await this.git.run(
      ['rev-list', '--format=%B', '--no-commit-header', '--stdin'],
      `${revisions.join('\n')}\n`,
    );
    return messages.split('\n').flatMap((line) => schema.safeParse(parseJson(line)).data ?? []);
  }

  /** Named after a ref on the remote, since each machine may spell the remote's address its own way. */
  async taskQueue(): Promise<string> {
    const find = async (): Promise<string | undefined> => (await this.listRefs(FLEET_REF)).get(FLEET_REF);
    let commit = await find();
    if (!commit) {
      commit = await this.writeRecord([randomUUID()]);
      // If another machine gets there first, its name holds.
      await this.push(`${commit}:${FLEET_REF}`).catch(async (error: unknown) => {
        if (!(commit = await find())) throw error;
      });
    }
    return `ralph-fleet-${commit.slice(0, 12)}`;
  }

  /** With `*`, those of all runs. */
  async manifests(id: string): Promise<Manifest[]> {
    const refs = [...(await this.copyRefs(manifestRef(id))).keys()];
    const manifests = await this.readRecords(refs, manifestSchema);
    return manifests
      .filter((manifest) => refs.includes(manifestRef(manifest.id)))
      .map((manifest) => ({ ...manifest, root: this.git.cwd }));
  }

  private async call(args: string[]): Promise<string> {
    for (const deadline = Date.now() + this.timeoutMs; ; await sleep(RETRY_MS)) {
      const { ok, exitCode, stdout, stderr } = await this.git
        .try(args)
        .catch((error: unknown) => ({ ok: false, exitCode: 128, stdout: '', stderr: messageOf(error) }));
      if (ok) return stdout;
      if (exitCode !== 128 || /no space left on device/i.test(stderr)) throw new GitError(args, stderr);
      if (REFUSAL.test(stderr)) throw new CredentialsRefused(stderr);
      if (Date.now() >= deadline) throw new Unreachable(`origin cannot be reached: ${stderr.trim()}`);
    }
  }
}

export const manifestRef = (id: string): string => `refs/ralph/${id}/manifest`;

export async function findFleetTaskQueue(root: string): Promise<string> {
  return new Remote(root).taskQueue().catch((error: unknown) => {
    throw new UsageError(`A fleet needs a remote named origin that you may push to. ${messageOf(error)}`);
  });
}
