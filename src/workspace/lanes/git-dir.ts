// A lane's own `.git`, which is there for agents, hooks and checks. The loop never trusts it: it is written anew
// before each use, so a switched branch, a stash or half a rebase is gone by the next attempt.
import { copyFileSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { LaneSetup } from './setup/paths.js';
import { readIfThere } from '../../lib/files.js';
import type { Repository } from '../git/repository.js';
import { disarmGitDir } from './disarm-git.js';

const KEPT = new Set(['objects', 'modules', 'lfs']);
const INHERITED_SETTING =
  /^(user|author|committer|gpg|filter|lfs)\.|^commit\.gpgsign$|^core\.(autocrlf|eol|filemode|ignorecase|symlinks|precomposeunicode|excludesfile)$|^extensions\.objectformat$/;

/** What every lane of a run takes from the repository. */
export interface GitDirTemplate {
  branch: string;
  settings: Record<string, string>;
  files: Record<string, string | Buffer | undefined>;
}

export async function readGitDirTemplate(repository: Repository, branch: string): Promise<GitDirTemplate> {
  // Builds ask for tags (versions) and for other branches (what changed).
  const refs = await repository.listRefs('refs/heads', 'refs/tags', 'refs/remotes');
  const inherited = [...repository.config].filter(([key]) => INHERITED_SETTING.test(key));
  return {
    branch,
    settings: {
      ...Object.fromEntries(inherited),
      ...repository.identity,
      'core.repositoryformatversion': '1',
      // Git LFS finds the user's files through the alternates, and writes only here.
      'lfs.storage': 'lfs',
      'gc.auto': '0',
      'maintenance.auto': 'false',
    },
    files: {
      HEAD: `ref: refs/heads/${branch}\n`,
      'packed-refs': [...refs].map(([ref, id]) => `${id} ${ref}\n`).join(''),
      'objects/info/alternates': `${join(repository.commonDir, 'objects')}\n`,
      'info/exclude': readIfThere(join(repository.commonDir, 'info', 'exclude')),
      shallow: readIfThere(join(repository.commonDir, 'shallow')),
    },
  };
}

export class LaneGitDir {
  readonly path: string;

  constructor(
    root: string,
    private readonly template: GitDirTemplate,
  ) {
    this.path = join(root, '.git');
  }

  reset({ head, index, setup }: { head: string; index: string; setup?: LaneSetup }): void {
    const { hooksPath, copied = [] } = setup ?? {};
    disarmGitDir(this.path);
    mkdirSync(this.path, { recursive: true });
    for (const name of readdirSync(this.path)) if (!KEPT.has(name)) rmSync(join(this.path, name), { recursive: true });

    const { files, settings, branch } = this.template;
    // So that no `git add -A`, by an agent or a hook, takes in what was copied.
    const exclude = [
      files['info/exclude'],
      ...copied.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&')}`),
      'node_modules',
      '',
    ].join('\n');
    const config = configText({ ...settings, ...(hooksPath && { 'core.hookspath': hooksPath }) });
    for (const [name, content] of Object.entries({
      ...files,
      config,
      'info/exclude': exclude,
      [`refs/heads/${branch}`]: `${head}\n`,
    })) {
      if (content === undefined) continue;
      mkdirSync(dirname(join(this.path, name)), { recursive: true });
      writeFileSync(join(this.path, name), content);
    }
    // Git tells by the index's own time which of its entries it has to doubt.
    const { atime, mtime } = statSync(index);
    copyFileSync(index, join(this.path, 'index'));
    utimesSync(join(this.path, 'index'), atime, mtime);
  }

  /** Whether git may have moved a ref or staged a file here since `index` was copied in. */
  wasUsed(head: string, index: string): boolean {
    const timeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const isIndexOurs = Math.abs(timeOf(join(this.path, 'index')) - timeOf(index)) < 1;
    return !isIndexOurs || this.read(`refs/heads/${this.template.branch}`) !== `${head}\n` || this.hasSideCommits();
  }

  /** Whether there may be commits that the working files do not show. */
  hasSideCommits(): boolean {
    if (this.read('refs/stash') !== undefined || this.read('HEAD') !== this.template.files.HEAD) return true;
    return /\t(checkout|reset|rebase)/.test(this.read('logs/HEAD') ?? '');
  }

  private read(name: string): string | undefined {
    return readIfThere(join(this.path, name))?.toString();
  }
}

function configText(settings: Record<string, string>): string {
  const lines = Object.entries(settings).map(([key, value]) => {
    const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/.exec(key) ?? [];
    return `[${section}${subsection ? ` ${JSON.stringify(subsection)}` : ''}]\n\t${name} = ${JSON.stringify(value)}\n`;
  });
  return lines.join('');
}
