import { randomUUID } from 'node:crypto';
import type { Settings } from '../config/schema.js';
import { Git } from '../repo/git.js';
import type { Manifest } from '../run/store.js';

const NETWORK_TIMEOUT_MS = 120_000;
const FLEET_REF = 'refs/ralph/fleet';

/** The settings that belong to a run. All others, and so every command and key, are each worker's own. */
const RULES = [
  'attempts',
  'max_iterations',
  'budget',
  'token_budget',
  'parallel',
  'keep_going',
  'independent',
  'optional_tasks',
  'review',
  'approve_each',
  'pr',
  'protect',
] as const;

export const rulesOf = (settings: Settings): Partial<Settings> =>
  Object.fromEntries(RULES.map((rule) => [rule, settings[rule]]));

/** The `origin` that a fleet shares. Its records are commits with no files, whose message is JSON. */
export class Remote {
  readonly git: Git;
  private emptyTree?: string;

  constructor(root: string) {
    const config = {
      'user.name': 'ralph-temporal',
      'user.email': 'ralph-temporal@localhost',
      'i18n.commitEncoding': 'utf-8',
    };
    this.git = new Git(root, { timeoutMs: NETWORK_TIMEOUT_MS, config });
  }

  async fetch(...refspecs: string[]): Promise<void> {
    await this.git.run([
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
    await this.git.run(['push', '-q', '--no-follow-tags', '--no-signed', 'origin', ...args]);
  }

  async writeRecord(records: unknown[], parent?: string): Promise<string> {
    this.emptyTree ??= await this.git.run(['mktree'], '');
    const message = records.map((record) => `${JSON.stringify(record)}\n`).join('');
    return this.git.run(['commit-tree', ...(parent ? ['-p', parent] : []), this.emptyTree], message);
  }

  async readRecords<T>(revisions: string[]): Promise<T[]> {
    const messages = await this.git.run(
      ['rev-list', '--format=%B', '--no-commit-header', '--stdin'],
      `${revisions.join('\n')}\n`,
    );
    return messages.split('\n').flatMap((line) => (line ? [JSON.parse(line) as T] : []));
  }

  /** Named after a ref on the remote, since each machine may spell the remote's address its own way. */
  async taskQueue(): Promise<string> {
    const find = async (): Promise<string> => (await this.git.run(['ls-remote', 'origin', FLEET_REF])).slice(0, 12);
    if (!(await find())) {
      // If another machine gets there first, its name holds.
      await this.push(`${await this.writeRecord([randomUUID()])}:${FLEET_REF}`).catch(async (error: unknown) => {
        if (!(await find())) throw error;
      });
    }
    return `ralph-fleet-${await find()}`;
  }

  async publishManifest(manifest: Manifest): Promise<void> {
    await this.push(`+${await this.writeRecord([{ ...manifest, root: '' }])}:refs/ralph/${manifest.id}/manifest`);
  }

  /** With `*`, those of all runs. */
  async manifests(id: string): Promise<Manifest[]> {
    const listed = await this.git.run(['ls-remote', 'origin', `refs/ralph/${id}/manifest`]);
    const refs = listed.split('\n').flatMap((line) => line.split('\t')[1] ?? []);
    if (!refs.length) return [];
    await this.fetch(...refs.map((ref) => `+${ref}:${ref}`));
    const manifests = await this.readRecords<Manifest>(refs);
    return manifests
      .filter((manifest) => refs.includes(`refs/ralph/${manifest.id}/manifest`))
      .map((manifest) => ({ ...manifest, root: this.git.cwd }));
  }
}
