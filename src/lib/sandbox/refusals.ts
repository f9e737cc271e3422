// Tells from a command's output that the sandbox stood in its way, and how the user can let it through.
import { accessSync, constants, existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { homePath } from '../config/home.js';
import { oneLine } from '../text.js';
import { inHome } from './known-paths.js';
import { realPath } from './policy.js';
import { isAtOrBelow, isBelow, ruleFor } from './rules.js';
import type { Sandbox } from './types.js';

const DENIED = /permission denied|operation not permitted|\b(EACCES|EPERM)\b/i;
const READ_ONLY = /read-only file system|\bEROFS\b/i;
/** A hidden folder looks empty. */
const NOT_FOUND = /no such file or directory|\bENOENT\b/i;
const MAKES_FOLDER = /mkdir|creat(e|ing) (a )?director/i;
/** A path in quotes may hold spaces. */
const PATHS = /['"`‘“](\/[^'"`’”\n]+)|(?<![\w.:/~-])(\/[^\s'"`’”:,;()\\]+)/g;
/** These name no path. */
const SIGN_IN_FAILURES = [
  { pattern: /Permission denied \(publickey/, paths: ['.ssh'] },
  { pattern: /could not read (Username|Password) for/, paths: ['.git-credentials', '.netrc', '.config/gh/hosts.yml'] },
];

/** A sentence about the last path in the output that the policy refuses, if there is one. */
export function explainRefusal({ backend, policy: { rules } }: Sandbox, output: string): string | undefined {
  for (const line of output.split('\n').reverse()) {
    const isWriteRefused = (backend.name === 'bubblewrap' ? READ_ONLY : DENIED).test(line);
    const signIn = SIGN_IN_FAILURES.find(({ pattern }) => pattern.test(line));
    if (!isWriteRefused && !DENIED.test(line) && !NOT_FOUND.test(line) && !signIn) continue;
    const named = signIn?.paths.map((path) => inHome(path)).filter((path) => existsSync(path)) ?? pathsOn(line);
    for (const path of named.reverse().map(resolveLinks)) {
      const { access, guards } = ruleFor(rules, path);
      const isHidden = access === 'none' && existsSync(path);
      if (!isHidden && !(isWriteRefused && access !== 'write' && !signIn && isWritableOutside(path))) continue;
      const right = isHidden ? 'read' : 'write';
      const refusal = `The sandbox refused to ${right} ${oneLine(path, 200)}`;
      if (guards === 'records') return `${refusal}, which lies outside the lane, in the checkout or a run's records.`;
      const opened = existsSync(path) || MAKES_FOLDER.test(line) ? path : folderToOpen(path);
      const setting = oneLine(`${right} = [${JSON.stringify(withTilde(opened ?? path))}]`);
      return `${refusal}. To allow it, ${opened ? '' : 'create the file and '}add ${setting} under [sandbox] in ${homePath('config.toml')}.`;
    }
  }
  return undefined;
}

/** A shell begins its complaint with the path of the script, which is not what it was refused. */
const pathsOn = (line: string): string[] =>
  [...line.replace(/^\S+: (line )?\d+: /, '').matchAll(PATHS)].map(([, quoted, bare]) => quoted ?? bare ?? '');

/** The path itself may not exist, since making it is what failed. */
const resolveLinks = (path: string): string => realPath(path) ?? join(resolveLinks(dirname(path)), basename(path));

/** Otherwise no setting would help. */
function isWritableOutside(path: string): boolean {
  if (!existsSync(path)) return isWritableOutside(dirname(path));
  try {
    accessSync(path, constants.W_OK);
    return !/^\/(proc|sys)(\/|$)/.test(path);
  } catch {
    return false;
  }
}

/** A new file needs its folder, but the whole home folder is too much to advise. */
const folderToOpen = (path: string): string | undefined =>
  isAtOrBelow(dirname(path), resolveLinks(inHome())) ? undefined : dirname(path);

function withTilde(path: string): string {
  const home = resolveLinks(inHome());
  return isBelow(home, path) ? `~${path.slice(home.length)}` : path;
}
