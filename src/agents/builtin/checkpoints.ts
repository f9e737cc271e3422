import { mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UsageError } from '../../lib/errors.js';
import { readRecord, writeRecord } from '../../lib/files.js';
import { withLock } from '../../lib/lock.js';
import { oneLine } from '../../lib/text.js';
import type { Git } from '../../workspace/git/git.js';
import { listFolderAndParents } from '../../workspace/path-rules.js';
import { readEntries } from './conversation.js';
import { applyModes, unusualModes, withFolders, type Modes } from './file-modes.js';
import { realPath } from './guardrails/paths.js';
import { listFiles, openSideRepository, readFileKind } from './list-files.js';

const BEFORE_REVERT = 'before-revert';
// Outranks the project's own attributes, so that every file comes back byte for byte.
const NO_CONVERSION = '* -text -eol -filter -ident -working-tree-encoding\n';

export interface Checkpoint {
  number: number;
  name: string;
  createdAt: string;
  /** The files, as a git tree. */
  tree: string;
  /** How many entries the conversation had. */
  entries: number;
}

export interface CheckpointChange {
  /** What has happened to the file since the checkpoint. */
  change: 'added' | 'changed' | 'deleted';
  path: string;
}

export function validateCheckpointName(name: string): string {
  if (oneLine(name) === name && /\D/.test(name)) return name;
  throw new UsageError(`"${name}" cannot name a checkpoint. Give one line of text that is not just a number.`);
}

/** A session's snapshots, in a git repository of its own. Ignored files are left alone unless named. */
export class Checkpoints {
  private readonly store: string;
  private readonly records: string;

  constructor(
    private readonly sessionFolder: string,
    private readonly workspace: string,
  ) {
    this.store = join(sessionFolder, 'checkpoints.git');
    this.records = join(sessionFolder, 'checkpoints.json');
  }

  list(): Checkpoint[] {
    return readRecord<Checkpoint[]>(this.records) ?? [];
  }

  /** A name that was used twice means the later one. */
  find(nameOrNumber: string): Checkpoint {
    const found = this.list().findLast(({ name, number }) => [name, `${number}`].includes(nameOrNumber));
    if (found) return found;
    throw new UsageError(`There is no checkpoint "${nameOrNumber}". See \`ralph-temporal checkpoint list\`.`);
  }

  create(name: string, evenIfIgnored: string[] = []): Promise<Checkpoint> {
    return this.withStore((git) => this.save(git, validateCheckpointName(name), evenIfIgnored));
  }

  differences(checkpoint: Checkpoint): Promise<CheckpointChange[]> {
    return this.withStore(async (git) =>
      compare(git, checkpoint.tree, await this.snapshot(git, await this.listReplaced(git, checkpoint))),
    );
  }

  /** Returns the checkpoint that undoes it. */
  restoreFiles(checkpoint: Checkpoint): Promise<Checkpoint> {
    return this.withStore(async (git) => {
      const replaced = await this.listReplaced(git, checkpoint);
      const repository = replaced.find((path) => /\/\.git(\/|$)/i.test(path));
      if (repository)
        throw new UsageError(`${repository} is in the way, and a checkpoint cannot hold a repository. Move it first.`);
      const undo = await this.save(git, BEFORE_REVERT, replaced);
      const differences = await compare(git, checkpoint.tree, undo.tree);
      const restored = differences.filter(({ change }) => change !== 'added').map(({ path }) => path);
      const made = withFolders(restored).filter((path) => readFileKind(join(this.workspace, path)) !== 'folder');
      await git.run(['read-tree', checkpoint.tree]);
      await git.run(['checkout-index', '--force', '-z', '--stdin'], nulSeparated(restored));
      applyModes(this.workspace, [...restored, ...made], readRecord<Modes>(this.modesOf(checkpoint.number)) ?? {});

      // With the old .gitignore back, a file that was there all along but ignored is not taken for a new one.
      const visible = new Set(await listFiles(this.workspace));
      for (const { change, path } of differences) if (change === 'added' && visible.has(path)) this.remove(path);
      return undo;
    });
  }

  /** The files that restoring `checkpoint` would replace, whether git ignores them or not. */
  private async listReplaced(git: Git, checkpoint: Checkpoint): Promise<string[]> {
    const kind = (path: string) => readFileKind(join(this.workspace, path));
    const filesAt = (path: string): string[] =>
      kind(path) === 'folder'
        ? readdirSync(join(this.workspace, path)).flatMap((name) => filesAt(join(path, name)))
        : [path];
    return (await filesOf(git, checkpoint)).flatMap((path) =>
      filesAt(listFolderAndParents(path).findLast((place) => kind(place) === 'file') ?? path),
    );
  }

  private modesOf(number: number): string {
    return join(this.store, 'modes', `${number}.json`);
  }

  private withStore<T>(action: (git: Git) => Promise<T>): Promise<T> {
    return withLock(`${this.records}.lock`, async () => {
      const git = await openSideRepository(this.store, this.workspace);
      mkdirSync(join(this.store, 'info'), { recursive: true });
      writeFileSync(join(this.store, 'info', 'attributes'), NO_CONVERSION);
      rmSync(join(this.store, 'index.lock'), { force: true });
      return action(git);
    });
  }

  private async save(git: Git, name: string, evenIfIgnored: string[]): Promise<Checkpoint> {
    const earlier = this.list();
    const number = earlier.length + 1;
    const entries = readEntries(this.sessionFolder).entries.length;
    const tree = await this.snapshot(git, evenIfIgnored);
    await git.run(['update-ref', `refs/checkpoints/${number}`, tree]);
    const checkpoint = { number, name, createdAt: new Date().toISOString(), tree, entries };
    writeRecord(this.modesOf(number), unusualModes(this.workspace, withFolders(await filesOf(git, checkpoint))));
    writeRecord(this.records, [...earlier, checkpoint]);
    return checkpoint;
  }

  /** The index is kept from one snapshot to the next, so that only changed files are read. */
  private async snapshot(git: Git, evenIfIgnored: string[]): Promise<string> {
    const named = [...(await listFiles(this.workspace)), ...evenIfIgnored];
    // A folder may since have become a link, and what lies beyond one is not the workspace's.
    const folders = [...new Set(named.map((path) => dirname(join(this.workspace, path))))];
    const real = new Set(folders.filter((folder) => readFileKind(folder) === 'folder' && realPath(folder) === folder));
    const isPresent = (file: string): boolean => real.has(dirname(file)) && readFileKind(file) === 'file';
    const files = new Set(named.filter((path) => isPresent(join(this.workspace, path))));
    const gone = (await git.list(['ls-files', '-z'])).filter((path) => !files.has(path));
    await git.run(['update-index', '--force-remove', '-z', '--stdin'], nulSeparated(gone));
    await git.run(['update-index', '--add', '--remove', '-z', '--stdin'], nulSeparated([...files]));
    return git.run(['write-tree']);
  }

  private remove(path: string): void {
    rmSync(join(this.workspace, path), { force: true });
    try {
      for (let folder = dirname(path); folder !== '.'; folder = dirname(folder))
        rmdirSync(join(this.workspace, folder));
    } catch {
      // The folder holds other files.
    }
  }
}

const nulSeparated = (paths: string[]): string => paths.map((path) => `${path}\0`).join('');

const filesOf = (git: Git, { tree }: Checkpoint): Promise<string[]> =>
  git.list(['ls-tree', '-r', '-z', '--name-only', tree]);

async function compare(git: Git, from: string, to: string): Promise<CheckpointChange[]> {
  const fields = await git.list(['diff-tree', '-r', '-z', '--no-renames', '--name-status', from, to]);
  return fields.flatMap((path, index): CheckpointChange[] => {
    const status = fields[index - 1];
    return index % 2 ? [{ change: status === 'A' ? 'added' : status === 'D' ? 'deleted' : 'changed', path }] : [];
  });
}
