import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { homePath } from '../../../lib/config/home.js';
import { hasCode } from '../../../lib/errors.js';
import { isAtOrBelow } from '../../../lib/sandbox/rules.js';
import { Refusal } from './refusal.js';

/** All are real paths. */
export interface Workspace {
  /** File tools stay inside it. */
  root: string;
  /** Where relative paths and commands start: the root, or a folder in it. */
  cwd: string;
  /** Folders elsewhere that may be read. */
  readable: string[];
  /** Where the same files were before the session moved to another lane. */
  formerRoot?: string;
}

/** The real place that a tool may use for `path`. To `delete` a link is to delete the link itself. */
export function locate(workspace: Workspace, path: string, access: 'read' | 'write' | 'delete'): string {
  const { root, cwd, readable, formerRoot } = workspace;
  const given = resolve(cwd, path);
  const named = formerRoot && isAtOrBelow(formerRoot, given) ? join(root, relative(formerRoot, given)) : given;
  const real = access === 'delete' ? join(realPath(dirname(named)), basename(named)) : realPath(named);

  const home = [root, ...(access === 'read' ? readable : [])].find((folder) => isAtOrBelow(folder, real));
  if (!home) throw new Refusal(`${path} is outside the workspace. File tools work only under ${root}.`);
  // In any case of letters, as macOS would read it.
  if (/(^|\/)\.git(\/|$)/i.test(relative(home, real)))
    throw new Refusal(`${path} is in .git, which file tools may not touch.`);
  const state = realPath(homePath());
  if (isAtOrBelow(home, state) && isAtOrBelow(state, real))
    throw new Refusal(`${path} is in ralph-temporal's own folder, which file tools may not touch.`);
  return real;
}

/** Follows every link, even one whose target does not exist yet. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error;
    const parent = realPath(dirname(path));
    const place = join(parent, basename(path));
    const isLink = lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? realPath(resolve(parent, readlinkSync(place))) : place;
  }
}
