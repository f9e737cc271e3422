import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { isBelow, ruleAround } from './rules.js';
import type { Rule } from './types.js';

/** Inside, root's files belong to nobody, and ssh refuses to start if it has to include such a file. */
const SSH_INCLUDES = '/etc/ssh/ssh_config.d';

/**
 * There is no `--die-with-parent`, which would turn every SIGTERM into a SIGKILL. The supervisor signals each process
 * itself, and the kernel ends whatever is left along with the first process of the namespace.
 */
export function bubblewrapArgs(rules: Rule[], cwd: string): string[] {
  const isRoot = process.getuid?.() === 0;
  const mounts = [...ancestorsToPin(rules), ...rules].sort((a, b) => a.path.length - b.path.length);
  const hiddenFolders = rules.filter(({ path, access }) => access === 'none' && isFolder(path));
  return [
    ...['--unshare-user', '--unshare-pid', '--cap-drop', 'ALL'],
    // Without this, root cannot start a sandbox inside this one, as Codex and Chromium do.
    ...(isRoot ? ['--cap-add', 'CAP_SETFCAP'] : []),
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...(!isRoot && existsSync(SSH_INCLUDES) ? ['--tmpfs', SSH_INCLUDES] : []),
    ...mounts.flatMap(mountArgs),
    ...hiddenFolders.flatMap(({ path }) => ['--remount-ro', path]),
    ...['--chdir', cwd, '--'],
  ];
}

const isFolder = (path: string): boolean => Boolean(statSync(path, { throwIfNoEntry: false })?.isDirectory());

function mountArgs({ path, access }: Rule): string[] {
  if (access === 'write') return [isBelow('/dev', path) ? '--dev-bind-try' : '--bind-try', path, path];
  if (access === 'read') return ['--ro-bind-try', path, path];
  if (isFolder(path)) return ['--tmpfs', path];
  return existsSync(path) ? ['--ro-bind', '/dev/null', path] : [];
}

/** A protected folder could be moved away with a writable folder around it. A mount point cannot be moved. */
function ancestorsToPin(rules: Rule[]): Rule[] {
  const folders = new Set<string>();
  for (const rule of rules) {
    const around = ruleAround(rules, rule);
    if (around.access !== 'write') continue;
    for (let folder = dirname(rule.path); isBelow(around.path, folder); folder = dirname(folder)) folders.add(folder);
  }
  return [...folders].map((path) => ({ path, access: 'write' }));
}
