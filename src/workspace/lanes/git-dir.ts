// A lane's own `.git`, which is there for agents, hooks and checks. The loop never trusts it: it is written anew
// before each use, so a switched branch, a stash or half a rebase is gone by the next attempt.
import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readIfThere } from '../../lib/files.js';
import { unfinishedOperation } from '../git/operations.js';
import type { Repository } from '../git/repository.js';
import { joinPath, listFolderAndParents } from '../path-rules.js';
import { disarmGitDir } from './disarm-git.js';
import type { UserFiles } from './setup/user-files.js';
import { exactPattern } from './untracked.js';

const INHERITED_SETTING =
  /^(user|author|committer|gpg|filter|lfs|hook)\.|^(diff|merge)\..+\.|^commit\.gpgsign$|^core\.(autocrlf|eol|filemode|ignorecase|symlinks|precomposeunicode|excludesfile)$|^extensions\.objectformat$/;

/** A key may come several times, as a hook's `event` does. */
type GitSetting = [key: string, value: string];

/** What every lane of a run takes from the repository. */
export interface GitDirTemplate {
  branch: string;
  settings: GitSetting[];
  files: Record<string, string | Buffer | undefined>;
}

export async function readGitDirTemplate(repository: Repository, branch: string): Promise<GitDirTemplate> {
  const [refs, inherited] = await Promise.all([
    // Builds ask for tags (versions) and for other branches (what changed).
    repository.listRefs('refs/heads', 'refs/tags', 'refs/remotes'),
    repository.git.list(['config', '--list', '-z']),
  ]);
  const settings = inherited.map((line): GitSetting => {
    const [key = '', ...value] = line.split('\n');
    return [key, value.length ? value.join('\n') : 'true'];
  });
  const own = {
    ...repository.identity,
    ...promisorSettings(repository),
    'core.repositoryformatversion': '1',
    // Git LFS finds the user's files through the alternates, and writes only here.
    'lfs.storage': 'lfs',
    'gc.auto': '0',
    'maintenance.auto': 'false',
  };
  return {
    branch,
    settings: [...settings.filter(([key]) => INHERITED_SETTING.test(key)), ...Object.entries(own)],
    files: {
      HEAD: `ref: refs/heads/${branch}\n`,
      'packed-refs': [...refs].map(([ref, id]) => `${id} ${ref}\n`).join(''),
      'objects/info/alternates': `${join(repository.commonDir, 'objects')}\n`,
      'info/exclude': readIfThere(join(repository.commonDir, 'info', 'exclude')),
      'info/attributes': readIfThere(join(repository.commonDir, 'info', 'attributes')),
      shallow: readIfThere(join(repository.commonDir, 'shallow')),
    },
  };
}

/** A partial clone lacks old files, so a lane gets a remote to fetch them from, which takes no push. */
function promisorSettings({ config, root }: Repository): Record<string, string> {
  const promised = [...config].find(([key, value]) => /^remote\..+\.promisor$/.test(key) && value === 'true');
  const remote = promised?.[0].slice('remote.'.length, -'.promisor'.length) ?? config.get('extensions.partialclone');
  const url = remote && config.get(`remote.${remote}.url`);
  if (!url) return {};
  return {
    'remote.promisor.url': url.includes(':') ? url : resolve(root, url),
    'remote.promisor.pushurl': '/dev/null',
    'remote.promisor.promisor': 'true',
  };
}

export interface GitDirState {
  head: string;
  /** The path of the index to copy. */
  index: string;
  userFiles: UserFiles;
}

export class LaneGitDir {
  readonly path: string;

  constructor(
    root: string,
    private readonly template: GitDirTemplate,
  ) {
    this.path = join(root, '.git');
  }

  reset({ head, index, userFiles: { hooksPath, gitFiles, paths } }: GitDirState): void {
    disarmGitDir(this.path);
    const { files, settings, branch } = this.template;
    const contents = {
      ...files,
      config: configText(hooksPath ? [...settings, ['core.hookspath', hooksPath]] : settings),
      // So that no `git add -A`, by an agent or a hook, takes in what was copied.
      'info/exclude': [files['info/exclude'], ...paths.map(exactPattern), 'node_modules', ''].join('\n'),
      [`refs/heads/${branch}`]: `${head}\n`,
    };
    const folders = new Set(['hooks', ...Object.keys(contents).flatMap((name) => listFolderAndParents(dirname(name)))]);
    mkdirSync(this.path, { recursive: true });
    this.empty(folders);
    for (const folder of folders) mkdirSync(join(this.path, folder), { recursive: true });
    for (const [name, content] of Object.entries(contents))
      if (content !== undefined) writeFileSync(join(this.path, name), content);
    if (existsSync(gitFiles)) cpSync(gitFiles, this.path, { recursive: true, verbatimSymlinks: true });
    this.takeIndex(index);
  }

  takeIndex(index: string): void {
    const copy = join(this.path, 'index');
    // Git tells by the index's own time which of its entries it has to doubt.
    const { atime, mtime } = statSync(index);
    rmSync(copy, { force: true });
    copyFileSync(index, copy);
    utimesSync(copy, atime, mtime);
  }

  /** Whether git may have moved a ref, staged a file or begun a merge here since `index` was copied in. */
  wasUsed(head: string, index: string): boolean {
    const timeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const isIndexOurs = Math.abs(timeOf(join(this.path, 'index')) - timeOf(index)) < 1;
    const hasMoved = this.read(`refs/heads/${this.template.branch}`) !== `${head}\n`;
    return !isIndexOurs || hasMoved || this.hasSideCommits() || unfinishedOperation(this.path) !== undefined;
  }

  /** Whether there may be commits that the working files do not show. */
  hasSideCommits(): boolean {
    if (this.read('refs/stash') !== undefined || this.read('HEAD') !== this.template.files.HEAD) return true;
    return /\t(checkout|reset|rebase)/.test(this.read('logs/HEAD') ?? '');
  }

  /** Spares the submodules' repositories, and the folders that would only be made again, which is slow on many disks. */
  private empty(spared: Set<string>, folder = ''): void {
    for (const entry of readdirSync(join(this.path, folder), { withFileTypes: true })) {
      const name = joinPath(folder, entry.name);
      if (entry.isDirectory() && spared.has(name)) this.empty(spared, name);
      else if (!entry.isDirectory() || name !== 'modules') rmSync(join(this.path, name), { recursive: true });
    }
  }

  private read(name: string): string | undefined {
    return readIfThere(join(this.path, name))?.toString();
  }
}

function configText(settings: GitSetting[]): string {
  const lines = settings.map(([key, value]) => {
    const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/.exec(key) ?? [];
    return `[${section}${subsection ? ` ${JSON.stringify(subsection)}` : ''}]\n\t${name} = ${JSON.stringify(value)}\n`;
  });
  return lines.join('');
}
