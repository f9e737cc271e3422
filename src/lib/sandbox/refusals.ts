// Tells from a command's output that the sandbox stood in its way, and how the user can let it through.
import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { homePath } from '../config/home.js';
import { oneLine } from '../text.js';
import { listGitPasswords } from './credentials.js';
import { inHome } from './known-paths.js';
import { resolveLinks } from './real-path.js';
import { isAtOrBelow, isBelow, ruleFor } from './rules.js';
import type { Rule, Sandbox } from './types.js';

const DENIED = /permission denied|operation not permitted|\b(EACCES|EPERM)\b/i;
const READ_ONLY = /read-only file system|\bEROFS\b/i;
/** A hidden folder looks empty. */
const NOT_FOUND = /no such file or directory|\bENOENT\b/i;
const MAKES_FOLDER = /mkdir|creat(e|ing) (a )?director/i;
/** A path in quotes may hold spaces. */
const PATHS = /['"`‘“](\/[^'"`’”\n]+)|(?<![\w.:/~-])(\/[^\s'"`’”:,;()\\]+)/g;
const NO_SSH_KEY = /Permission denied \(publickey/;
const NO_GIT_PASSWORD = /could not read (Username|Password) for|unable to get password from user/;
const OPENING = 'The sandbox refused to';

/** Whether a message is one of `explainRefusal`'s. */
export const isRefusal = (message: string): boolean => message.startsWith(OPENING);

/** A sentence about the last thing in the output that the policy refuses, if there is one. */
export function explainRefusal(sandbox: Sandbox, output: string): string | undefined {
  for (const line of output.split('\n').reverse()) {
    const advice = explainSignIn(sandbox.policy.rules, line) ?? explainPath(sandbox, line);
    if (advice) return advice;
  }
  return undefined;
}

/** Git and ssh do not say which file they could not read. */
function explainSignIn(rules: Rule[], line: string): string | undefined {
  const isSsh = NO_SSH_KEY.test(line);
  if (!isSsh && !NO_GIT_PASSWORD.test(line)) return undefined;
  const hidden = (isSsh ? [inHome('.ssh')] : listGitPasswords()).filter((path) => isHidden(rules, resolveLinks(path)));
  if (!hidden.length) return undefined;
  return isSsh
    ? `${OPENING} read your SSH keys. Load your key with \`ssh-add\`, or ${describeSetting('read', hidden)}.`
    : `${OPENING} read your git credentials. To allow it, ${describeSetting('read', hidden)}.`;
}

function explainPath({ backend, policy: { rules } }: Sandbox, line: string): string | undefined {
  const isWriteRefused = (backend.name === 'bubblewrap' ? READ_ONLY : DENIED).test(line);
  if (!isWriteRefused && !DENIED.test(line) && !NOT_FOUND.test(line)) return undefined;
  for (const path of pathsOn(line).reverse().map(resolveLinks)) {
    const { access, guards } = ruleFor(rules, path);
    const right = isHidden(rules, path) ? 'read' : 'write';
    if (right === 'write' && !(isWriteRefused && access !== 'write' && isWritableOutside(path))) continue;
    const refusal = `${OPENING} ${right} ${oneLine(path, 200)}`;
    if (guards === 'records') return `${refusal}, which lies outside the lane, in the checkout or a run's records.`;
    const opened = existsSync(path) || MAKES_FOLDER.test(line) ? path : folderToOpen(path);
    return `${refusal}. To allow it, ${opened ? '' : 'create the file and '}${describeSetting(right, [opened ?? path])}.`;
  }
  return undefined;
}

const isHidden = (rules: Rule[], path: string): boolean => ruleFor(rules, path).access === 'none' && existsSync(path);

function describeSetting(right: 'read' | 'write', paths: string[]): string {
  const list = paths.map((path) => JSON.stringify(withTilde(path))).join(', ');
  return `add ${oneLine(`${right} = [${list}]`)} under [sandbox] in ${homePath('config.toml')}`;
}

/** A shell begins its complaint with the path of the script, which is not what it was refused. */
const pathsOn = (line: string): string[] =>
  [...line.replace(/^\S+: (line )?\d+: /, '').matchAll(PATHS)].map(([, quoted, bare]) => quoted ?? bare ?? '');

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
