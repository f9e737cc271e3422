import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import {
  NODE_LOCKFILES,
  detectPackageManager,
  parseJson,
  parseYaml,
  getStrings,
  getObject,
  getValue,
} from '../../manifests.js';
import { foldersUpFrom, joinPath } from '../../path-rules.js';
import type { PlainObject } from '../../../lib/is-object.js';
import { digestOfFiles, listNames, projectFolders, readText, type Install } from './installs.js';
import type { LanePaths } from './paths.js';

const NEEDED = ['dependencies', 'devDependencies'];
const DECLARED = [...NEEDED, 'optionalDependencies', 'peerDependencies'];
const RELEVANT = [...DECLARED, 'overrides', 'resolutions', 'pnpm', 'workspaces', 'packageManager'];
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall', 'prepare'];
const SETTINGS = ['.npmrc', '.yarnrc', '.yarnrc.yml', 'pnpm-workspace.yaml', 'bunfig.toml'];

const readManifest = (folder: string): PlainObject | undefined => parseJson(readText(join(folder, 'package.json')));
const listLockfiles = (folder: string): string[] =>
  listNames(folder).filter((name) => Object.hasOwn(NODE_LOCKFILES, name));

/** The packages of the workspace whose root is `root`, relative to it. */
function listWorkspaceMembers(root: string): string[] {
  const manifest = readManifest(root);
  const pnpm = parseYaml(readText(join(root, 'pnpm-workspace.yaml')));
  const patterns = [
    ...getStrings(manifest, 'workspaces'),
    ...getStrings(manifest, 'workspaces', 'packages'),
    ...getStrings(pnpm, 'packages'),
  ].map((pattern) => joinPath(pattern, 'package.json'));
  if (!patterns.length) return [];
  return globSync(patterns, { cwd: root, ignore: ['**/node_modules/**'] })
    .map((path) => dirname(path))
    .sort();
}

/** Where the package in `folder` is installed from: its workspace's root, or itself. */
export const findInstallRoot = (root: string, folder: string): string =>
  foldersUpFrom(folder)
    .slice(1)
    .find((above) => listWorkspaceMembers(join(root, above)).some((member) => joinPath(above, member) === folder)) ??
  folder;

/** Changes when what gets installed in `root` may, and not when a script or a description does. */
export function nodeInputs(root: string): string {
  const manifests = ['', ...listWorkspaceMembers(root)].map((member) => {
    const manifest = readManifest(join(root, member));
    const scripts = INSTALL_SCRIPTS.map((name) => getValue(manifest, 'scripts', name));
    return [member, RELEVANT.map((key) => manifest?.[key]), scripts];
  });
  const patches = listNames(join(root, 'patches')).map((name) => `patches/${name}`);
  return JSON.stringify([manifests, digestOfFiles(root, [...listLockfiles(root), ...SETTINGS, ...patches])]);
}

/** False when the user has not installed since the dependencies last changed. */
export function isInstalled(root: string): boolean {
  const locked = getObject(parseJson(readText(join(root, 'package-lock.json'))), 'packages');
  return ['', ...listWorkspaceMembers(root)].every((member) => {
    const manifest = readManifest(join(root, member));
    return NEEDED.flatMap((key) => Object.keys(getObject(manifest, key))).every((name) => {
      const places = [member, ''].map((folder) => joinPath(folder, `node_modules/${name}`));
      const place = places.find((path) => existsSync(join(root, path)));
      const version = place && getValue(locked, place, 'version');
      return place && (!version || version === readManifest(join(root, place))?.version);
    });
  });
}

// None of these writes a lockfile, and each leaves alone what is already in place.
function installCommand(root: string): string {
  const manifest = readManifest(root);
  const isLocked = listLockfiles(root).length > 0;
  switch (detectPackageManager(manifest, listNames(root)) ?? 'npm') {
    case 'npm':
      return `npm install --no-save ${isLocked ? '' : '--no-package-lock '}--include=dev --no-audit --no-fund`;
    case 'pnpm':
      return `pnpm install ${isLocked ? '--frozen-lockfile' : '--no-lockfile'} --config.confirmModulesPurge=false`;
    case 'bun':
      return `bun install ${isLocked ? '--frozen-lockfile' : '--no-save'}`;
    case 'yarn': {
      const isModern = existsSync(join(root, '.yarnrc.yml')) || /^yarn@[2-9]/.test(String(manifest?.packageManager));
      return isModern ? 'yarn install --immutable' : 'yarn install --pure-lockfile --non-interactive';
    }
  }
}

// A package manager takes a half-unpacked package for a whole one, so an install that was killed starts afresh.
const restartable = (command: string): string =>
  [
    'mark=node_modules/.ralph-installing',
    'if [ -e $mark ]; then rm -rf node_modules; fi',
    'mkdir -p node_modules && touch $mark',
    `${command}; code=$?`,
    '[ $code -gt 128 ] || rm -f $mark',
    'exit $code',
  ].join('\n');

export function nodeInstalls(paths: LanePaths): Install[] {
  const folders = projectFolders(paths, {
    isProject: (folder) => existsSync(join(folder, 'package.json')),
    isLocked: (folder) => listLockfiles(folder).length > 0,
    isInUse: (folder) => existsSync(join(folder, 'node_modules')),
  });
  const roots = new Set(folders.map((folder) => findInstallRoot(paths.lane, folder)));
  return [...roots].reverse().flatMap((folder) => {
    const root = join(paths.lane, folder);
    const manifest = readManifest(root);
    if (!DECLARED.some((key) => Object.keys(getObject(manifest, key)).length) && !listWorkspaceMembers(root).length)
      return [];
    const label = installCommand(root);
    return { folder, label, script: restartable(label), inputs: nodeInputs(root) };
  });
}
