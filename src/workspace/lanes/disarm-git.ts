// Git runs programs that its configuration names. The loop's own git is not confined, so it must never read a
// configuration as a confined process left it.
import { lstatSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readIfThere } from '../../lib/files.js';

const SECTION = /^\[(core|user|extensions|submodule "[^"\\]*")\]$/;
/** These name no program. The loop's git overrides `hooksPath` with every command. */
const HARMLESS_SETTING =
  /^\s*(repositoryformatversion|objectformat|filemode|bare|worktree|logallrefupdates|ignorecase|symlinks|precomposeunicode|autocrlf|eol|excludesfile|hookspath|name|email|active) = [^\r]*[^\\\r]$/i;
/** Through a link among these, the loop would write somewhere else. */
const WRITTEN_BY_THE_LOOP = ['', 'config', 'objects', 'objects/info', 'objects/info/alternates', 'modules', 'lfs'];

const isLink = (path: string): boolean => {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
};

/** Leaves a git directory in a lane with nothing that runs a program or leads to another repository. */
export function disarmGitDir(gitDir: string): void {
  for (const name of WRITTEN_BY_THE_LOOP) if (isLink(join(gitDir, name))) rmSync(join(gitDir, name));
  // A file in its place would point git at another directory.
  if (!lstatSync(gitDir, { throwIfNoEntry: false })?.isDirectory()) return rmSync(gitDir, { force: true });
  rmSync(join(gitDir, 'commondir'), { force: true, recursive: true });

  const config = readIfThere(join(gitDir, 'config'))?.toString();
  if (config === undefined) return;
  let isKeptSection = false;
  const kept = config.split('\n').filter((line) => {
    if (/^\s*\[/.test(line)) return (isKeptSection = SECTION.test(line));
    return isKeptSection && HARMLESS_SETTING.test(line);
  });
  const harmless = `${kept.join('\n')}\n`;
  if (harmless !== config) writeFileSync(join(gitDir, 'config'), harmless);
}
