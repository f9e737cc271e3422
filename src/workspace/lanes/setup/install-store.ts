import { readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Mutex } from 'async-mutex';
import { execa } from 'execa';
import { privateFolder, readRecord, writeRecord } from '../../../lib/files.js';
import { bootId } from '../../../lib/process/boot-id.js';
import { listEntries } from '../../path-rules.js';
import { copyPath, findPaths, removePath, writeTimeMark } from '../disk.js';
import type { SharedFiles } from './shared-files.js';

/** The tip's lockfile, and those of candidates on their way. */
const INSTALLS_KEPT = 3;
/** Larger files are most of an install's size, and the few that nobody edits. */
const COMMON_ABOVE = '+32k';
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

  /** Keeps a copy of `paths` from the lane at `root`. `name` is the part of that path which tells lanes apart. */
  async add(key: string, { root, name }: { root: string; name: string }, paths: string[]): Promise<void> {
    const home = join(this.home, key);
    await removePath(home);
    const folder = privateFolder(join(home, 'files'));
    for (const path of paths) await copyPath(join(root, path), join(folder, path));
    const namedIn = await listMentions(folder, name);
    const large = await findPaths(folder, paths, ['-type', 'f', '-size', COMMON_ABOVE]);
    const files = large.filter((path) => isPackageFile(path) && !namedIn.includes(path));
    const install = { folder, paths, origin: { name, namedIn }, common: { folder: join(home, 'common'), files } };
    await writeTimeMark(join(home, 'made'));
    writeRecord(join(home, 'install.json'), { boot: bootId(), install } satisfies InstallRecord);
    this.installs.set(key, install);
    await this.removeOldest();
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
