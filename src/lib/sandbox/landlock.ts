import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../files.js';
import { isBelow } from './rules.js';
import type { Access, Rule } from './types.js';

const DEVICES = ['null', 'zero', 'full', 'random', 'urandom', 'tty', 'ptmx', 'pts', 'shm'];

/**
 * Landlock only grants, and a grant covers all below its path. So a folder with an exception in it is granted entry by
 * entry, and nothing new can be made directly in it. A tool must make files beside its settings, so those stay writable.
 */
export function landlockArgs(policyRules: Rule[]): string[] {
  const rules: Rule[] = [
    { path: '/', access: 'read' },
    ...DEVICES.map((name): Rule => ({ path: `/dev/${name}`, access: 'write' })),
    ...policyRules.filter(({ guards }) => guards !== 'settings'),
  ];
  const grants = (right: string, allowed: Access[]): string[] => {
    const exceptions = rules.filter(({ access }) => !allowed.includes(access)).map(({ path }) => path);
    return rules
      .filter(({ access }) => allowed.includes(access))
      .flatMap(({ path }) => coverExcept(path, exceptions))
      .map((path) => `${right}${path}`);
  };
  const all = new Set([...grants('r', ['read', 'write']), ...grants('w', ['write'])]);
  return [packageFile('assets', 'landlock.pl'), ...all, '--'];
}

/** The fewest paths that cover a path, but none of the exceptions below it. */
function coverExcept(path: string, exceptions: string[]): string[] {
  const inside = exceptions.filter((exception) => isBelow(path, exception));
  if (!inside.length) return [path];
  return listEntries(path)
    .filter((entry) => !inside.includes(entry))
    .flatMap((entry) => coverExcept(entry, inside));
}

/** A grant for a symbolic link would go to its target. */
function listEntries(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.filter((entry) => !entry.isSymbolicLink()).map(({ name }) => join(folder, name));
  } catch {
    return [];
  }
}
