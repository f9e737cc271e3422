// Agents keep trust, MCP servers and memory under a project's path. A lane has another path, so the adapters look up what
// the user has under the checkout's, and hand that over.
import { rmSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { readIfThere } from '../../lib/files.js';
import { isPlainObject, type PlainObject } from '../../lib/is-object.js';
import { inHome } from '../../lib/sandbox/known-paths.js';
import { isAtOrBelow } from '../../lib/sandbox/rules.js';
import type { Invocation, LaneFolders } from '../types.js';

/** The folder of the user's checkout that stands where the agent starts. */
export const findCheckoutFolder = ({ cwd, lane }: Invocation): string =>
  lane ? join(lane.checkout, relative(lane.root, cwd)) : cwd;

/** Agents count a linked worktree as the repository that it belongs to. */
export function findMainCheckout(checkout: string): string {
  const link = /^gitdir: (.*)\/worktrees\/[^/\n]+$/m.exec(readIfThere(join(checkout, '.git'))?.toString() ?? '');
  return link?.[1] ? dirname(resolve(checkout, link[1])) : checkout;
}

/** For a folder from an agent's settings, which may be relative or end in a slash. */
export const isInside = (folder: string, path: string): boolean =>
  isAbsolute(folder) && isAtOrBelow(resolve(folder), resolve(path));

/** Agents take a relative path in such a variable too. */
export const settingsFolder = (variable: string, fallback: string): string =>
  resolve(process.env[variable] || inHome(fallback));

export const asObject = (value: unknown): PlainObject => (isPlainObject(value) ? value : {});

/** A missing or broken file gives no settings. The agent itself will say what is wrong with it. */
export const readJsonSettings = (path: string): PlainObject =>
  asObject(parseJsonc(readIfThere(path)?.toString() ?? ''));

/** A free path beside the lane. An earlier agent may have left a link there, which must not be followed. */
export function clearNote({ notes }: LaneFolders, name: string): string {
  rmSync(join(notes, name), { recursive: true, force: true });
  return join(notes, name);
}

/** Settings may hold keys, so they go into an owner-only file and not onto the command line. */
export function writeNote(lane: LaneFolders, name: string, settings: object): string {
  const path = clearNote(lane, name);
  writeFileSync(path, JSON.stringify(settings), { mode: 0o600, flag: 'wx' });
  return path;
}

/** Of rules for folders, that of the innermost one which holds `path`. */
export const findNearestRule = (rules: [folder: string, rule: unknown][], path: string): unknown =>
  rules
    .filter(([folder, rule]) => rule !== null && isInside(folder, path))
    .sort(([a], [b]) => b.length - a.length)[0]?.[1];
