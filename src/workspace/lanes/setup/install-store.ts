import { readlinkSync } from 'node:fs';
import { mkdir, open, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Mutex } from 'async-mutex';
import { execa } from 'execa';
import { privateFolder, readRecord, writeRecord } from '../../../lib/files.js';
import { bootId } from '../../../lib/process/boot-id.js';
import { listEntries } from '../../path-rules.js';
import { copyPath, findPaths, removePath, statIfThere, writeTimeMark } from '../disk.js';
import type { SharedFiles } from './shared-files.js';

/** The tip's lockfile, and those of candidates on their way. */
const INSTALLS_KEPT = 3;
/** Smaller files are too many to be worth a look. */
const COMMON_ABOVE = '+32k';
/** As much of a file as git reads to tell whether it is text. */
const BYTES_SNIFFED = 8000;
/** Hidden names in node_modules, such as `.prisma` and `.package-lock.json`, are what tools rewrite in place. */
const isPackageFile = (path: string): boolean =>
  /^[^.]/.test(/^(?:.*\/)?(?:node_modules|site-packages)\/(.*)$/s.exec(path)?.[1] ?? '');

interface InstallRecord {
  boot: string;
  install: SharedFiles;
}

/** What set-up made for each lockfile. Only a lane that no agent has touched may add to it. */
export class InstallStore {
  /** The one used last comes last. */
  private readonly installs = new Map<string, SharedFiles>();
  private readonly locks = new Map<string, Mutex>();

  constructor(private readonly home: string) {}

  /** Gives the install for `key`. If there is none, `make` is called, by one caller at a time, and may `add` it. */
  async obtain(key: string, make: () => Promise<void>): Promise<SharedFiles | undefined> {
    const lock = this.locks.get(key) ?? new Mutex();
    this.locks.set(key, lock);
    return lock.runExclusive(async () => {
      const known = this.installs.get(key) ?? (await this.load(key));
      this.installs.delete(key);
      if (known) this.installs.set(key, known);
      else await make();
      return this.installs.get(key);
    });
  }

  /** Takes `paths` from the lane at `root`. `name` is the part of that path which tells lanes apart. */
  async add(key: string, { root, name }: { root: string; name: string }, paths: string[]): Promise<void> {
    const home = join(this.home, key);
    await removePath(home);
    const folder = privateFolder(join(home, 'files'));
    for (const path of paths) await takePath(root, path, folder);
    const [namedIn, unedited] = await Promise.all([listMentions(folder, name), listUneditedFiles(folder, paths)]);
    const files = unedited.filter((path) => !namedIn.includes(path));
    const install = { folder, paths, origin: { name, namedIn }, common: { folder: join(home, 'common'), files } };
    await writeTimeMark(join(home, 'made'));
    writeRecord(join(home, 'install.json'), { boot: bootId(), install } satisfies InstallRecord);
    this.installs.set(key, install);
    await this.removeOldest();
  }

  has(key: string): boolean {
    return this.installs.has(key);
  }

  /** Call when its folder has been removed. */
  forget(): void {
    this.installs.clear();
  }

  /** An earlier worker's install was never flushed, so it counts only if the machine has stayed up. */
  private async load(key: string): Promise<SharedFiles | undefined> {
    const home = join(this.home, key);
    try {
      const record = readRecord<InstallRecord>(join(home, 'install.json'));
      if (record?.boot !== bootId()) return undefined;
      const { stdout } = await execa('find', [record.install.folder, '-cnewer', join(home, 'made')]);
      return stdout ? undefined : record.install;
    } catch {
      // One that is damaged is made again.
      return undefined;
    }
  }

  private async removeOldest(): Promise<void> {
    const kept = [...this.installs.keys()].slice(-INSTALLS_KEPT);
    for (const { name } of listEntries(this.home)) {
      if (kept.includes(name) || this.locks.get(name)?.isLocked()) continue;
      this.installs.delete(name);
      await removePath(join(this.home, name));
    }
  }
}

/** Moves it if it can. A package manager may have linked a file to a store that agents write to, which takes a copy. */
async function takePath(root: string, path: string, into: string): Promise<void> {
  const linked = (await findPaths(root, [path], ['-type', 'f', '-links', '+1'])).map((file) =>
    statIfThere(join(root, file)),
  );
  const linksInside = new Map<number | undefined, number>();
  for (const stats of linked) linksInside.set(stats?.ino, (linksInside.get(stats?.ino) ?? 0) + 1);
  const [from, to] = [join(root, path), join(into, path)];
  if (linked.some((stats) => stats?.nlink !== linksInside.get(stats?.ino))) return copyPath(from, to);
  await mkdir(dirname(to), { recursive: true });
  // A read-only folder cannot be moved.
  await rename(from, to).catch(() => copyPath(from, to));
}

/**
 * Packages' binaries and source maps, which are about half of an install's size. Agents and tools such as patch-package
 * edit code in place, and through a hard link that would reach other lanes.
 */
async function listUneditedFiles(folder: string, paths: string[]): Promise<string[]> {
  const files = [];
  for (const path of (await findPaths(folder, paths, ['-type', 'f', '-size', COMMON_ABOVE])).filter(isPackageFile))
    if (path.endsWith('.map') || (await isBinary(join(folder, path)))) files.push(path);
  return files;
}

async function isBinary(path: string): Promise<boolean> {
  // A name that is not UTF-8 cannot be opened.
  const file = await open(path).catch(() => undefined);
  try {
    return (await file?.read(Buffer.alloc(BYTES_SNIFFED)))?.buffer.includes(0) ?? false;
  } finally {
    await file?.close();
  }
}

/** The text files and links under `folder` that hold `text`. */
async function listMentions(folder: string, text: string): Promise<string[]> {
  const grep = ['-exec', 'grep', '-lIF', '--null', '-e', text, '{}', '+'];
  const options = { cwd: folder, reject: false, env: { LC_ALL: 'C' } };
  const { stdout } = await execa('find', ['.', '-type', 'f', ...grep], options);
  const links = await findPaths(folder, [''], ['-type', 'l']);
  return [
    ...stdout
      .split('\0')
      .filter(Boolean)
      .map((path) => path.slice(2)),
    ...links.filter((path) => readlinkSync(join(folder, path)).includes(text)),
  ];
}
