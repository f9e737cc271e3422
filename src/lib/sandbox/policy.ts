// The one policy for all that runs an agent or an agent's code. It makes the paths that its rules need.
import { existsSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { homePath } from '../config/home.js';
import { packageFile, privateFolder } from '../files.js';
import { CACHE_VARIABLES, listCaches } from './caches.js';
import { listCredentials, listPublicSshFiles } from './credentials.js';
import { inHome, listMatching, pathsIn } from './known-paths.js';
import { findRealPath, resolveLinks } from './real-path.js';
import { isAtOrBelow, ruleAround } from './rules.js';
import { makeTempFolder } from './temp-folders.js';
import { toolEnv } from './tool-env.js';
import type { Access, Policy, Rule, ToolPaths } from './types.js';

/** Devices that tests use for graphics, computing and virtual machines. */
const ACCELERATORS = /^(dri|kfd|kvm|dxg|nvidia.*)$/;

export interface PolicyRequest {
  /** The folder that the process works in. Two processes that work in different ones share no temporary files. */
  workspace: string;
  /** The folder whose removal also ends the need for those temporary files. The default is the workspace. */
  owner?: string;
  /** The workspace, unless it is only to be read, and the process's other folders. */
  write: string[];
  /** What it must be able to read, even among the run's records. */
  read?: string[];
  /** The checkout and its git directory. */
  protect?: string[];
  /** Records that lie outside RALPH_HOME, such as other lanes. */
  hide?: string[];
  /** The agents that may be started. */
  agents?: ToolPaths[];
  /** What the user has opened. */
  widened?: { write: string[]; read: string[] };
}

export function buildPolicy(request: PolicyRequest): Policy {
  const { workspace, owner = workspace, write, read = [], protect = [], hide = [], agents = [], widened } = request;
  const records = [...rulesFor(protect, 'read', 'records'), ...rulesFor([homePath(), ...hide], 'none', 'records')];
  const home = resolveLinks(inHome());
  // Where the home folder lies in the checkout, so must its caches.
  const closed = records.filter(({ path }) => !isAtOrBelow(path, home));
  const canShare = (path: string): boolean => {
    const real = resolveLinks(path);
    return !closed.some((record) => isAtOrBelow(record.path, real));
  };
  const shared = (paths: string[]): Rule[] => rulesFor(paths, 'write').filter(({ path }) => canShare(path));

  const tools = [...listCaches(workspace), ...agents];
  for (const tool of [...tools, { state: widened?.write ?? [], isUsed: () => true }]) makeMissing(tool, canShare);
  const temp = makeTempFolder(canShare(tmpdir()) ? tmpdir() : '/tmp', owner, workspace);
  // CI jobs and direnv point caches into the checkout, where they cannot be written.
  const displaced = CACHE_VARIABLES.filter((name) => !pathsIn(name).every(canShare));
  const standIns = Object.fromEntries(displaced.map((name) => [name, join(temp, name)]));
  const settings = tools.flatMap((tool) => tool.settings ?? []);
  const signIns = agents.flatMap((agent) => agent.credentials ?? []);

  // Of two rules for one path, the later wins.
  const limits = innermostLast([
    ...shared(['/tmp', '/var/tmp', tmpdir(), temp, ...listMatching('/dev', ACCELERATORS)]),
    ...rulesFor([home, packageFile()], 'read'),
    ...shared(tools.flatMap(({ state, locks = [] }) => [...state, ...locks])),
    ...rulesFor(settings, 'read', 'settings'),
    ...rulesFor(listCredentials(), 'none'),
    ...shared(widened?.write ?? []),
    ...records,
    ...rulesFor(write, 'write'),
    ...(write.includes(workspace) ? [] : rulesFor([workspace], 'read', 'records')),
  ]);
  const revealed = rulesFor([...read, ...listPublicSshFiles(), ...signIns, ...(widened?.read ?? [])], 'read');
  return { rules: dropNeedless(reveal(limits, revealed)), env: { ...toolEnv(workspace), ...standIns, TMPDIR: temp } };
}

const rulesFor = (paths: string[], access: Access, guards?: Rule['guards']): Rule[] =>
  paths.flatMap((path) => findRealPath(path) ?? []).map((path) => ({ path, access, guards }));

const innermostLast = (rules: Rule[]): Rule[] =>
  [...new Map(rules.map((rule) => [rule.path, rule])).values()].sort((a, b) => a.path.length - b.path.length);

/** Being allowed to read a path opens what was hidden, and leaves what could be written as it is. */
function reveal(rules: Rule[], revealed: Rule[]): Rule[] {
  const opened = revealed.flatMap((rule) => {
    const { access, guards } = rules.findLast(({ path }) => isAtOrBelow(path, rule.path)) ?? rule;
    return access === 'none' ? [{ ...rule, guards }] : [];
  });
  return innermostLast([...rules, ...opened]);
}

/** Each rule costs a mount, and a file cannot be moved from one mount to another. */
const dropNeedless = (rules: Rule[]): Rule[] =>
  rules.filter((rule) => rule.guards === 'records' || rule.access !== ruleAround(rules, rule).access);

/** Missing settings are made empty, since only a path that exists can be protected. */
function makeMissing(
  { state, locks = [], settings = [], isUsed }: ToolPaths,
  mayMake: (path: string) => boolean,
): void {
  const missing = state.filter((folder) => !existsSync(folder));
  const folders = missing.length && isUsed() ? missing.map((folder) => `${folder}/`) : [];
  for (const path of [...folders, ...locks, ...settings]) {
    const isWanted = !existsSync(path) && (folders.includes(path) || existsSync(dirname(path)));
    if (!isWanted || !mayMake(path)) continue;
    try {
      if (path.endsWith('/')) privateFolder(path);
      else writeFileSync(path, /\.jsonc?$/.test(path) ? '{}\n' : '', { flag: 'wx', mode: 0o600 });
    } catch {
      // What we cannot make, a confined process cannot make either.
    }
  }
}
