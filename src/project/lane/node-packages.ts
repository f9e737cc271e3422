import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { NODE_LOCKFILES, packageManagerOf, parseJson, parseYaml, stringsAt, tableAt, valueAt } from '../manifests.js';
import { foldersUpFrom, pathIn } from '../paths.js';
import type { Table } from '../../support/table.js';
import { digestOfFiles, namesIn, projectFolders, readText, type Install } from './installs.js';
import type { LaneSite } from './site.js';

const NEEDED = ['dependencies', 'devDependencies'];
const DECLARED = [...NEEDED, 'optionalDependencies', 'peerDependencies'];
const RELEVANT = [...DECLARED, 'overrides', 'resolutions', 'pnpm', 'workspaces', 'packageManager'];
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall', 'prepare'];
const SETTINGS = ['.npmrc', '.yarnrc', '.yarnrc.yml', 'pnpm-workspace.yaml', 'bunfig.toml'];

const manifestIn = (folder: string): Table | undefined => parseJson(readText(join(folder, 'package.json')));
const lockfilesIn = (folder: string): string[] => namesIn(folder).filter((name) => Object.hasOwn(NODE_LOCKFILES, name));

/** The packages of the workspace whose root is `root`, relative to it. */
function membersOf(root: string): string[] {
  const manifest = manifestIn(root);
  const pnpm = parseYaml(readText(join(root, 'pnpm-workspace.yaml')));
  const patterns = [
    ...stringsAt(manifest, 'workspaces'),
    ...stringsAt(manifest, 'workspaces', 'packages'),
    ...stringsAt(pnpm, 'packages'),
  ].map((pattern) => pathIn(pattern, 'package.json'));
  if (!patterns.length) return [];
  return globSync(patterns, { cwd: root, ignore: ['**/node_modules/**'] })
    .map((path) => dirname(path))
    .sort();
}

/** Where the package in `folder` is installed from: its workspace's root, or itself. */
export const installRootOf = (root: string, folder: string): string =>
  foldersUpFrom(folder)
    .slice(1)
    .find((above) => membersOf(join(root, above)).some((member) => pathIn(above, member) === folder)) ?? folder;

/** Changes when what gets installed in `root` may, and not when a script or a description does. */
export function nodeInputs(root: string): string {
  const manifests = ['', ...membersOf(root)].map((member) => {
    const manifest = manifestIn(join(root, member));
    const scripts = INSTALL_SCRIPTS.map((name) => valueAt(manifest, 'scripts', name));
    return [member, RELEVANT.map((key) => manifest?.[key]), scripts];
  });
  const patches = namesIn(join(root, 'patches')).map((name) => `patches/${name}`);
  return JSON.stringify([manifests, digestOfFiles(root, [...lockfilesIn(root), ...SETTINGS, ...patches])]);
}

/** False when the user has not installed since the dependencies last changed. */
export function isInstalled(root: string): boolean {
  const locked = tableAt(parseJson(readText(join(root, 'package-lock.json'))), 'packages');
  return ['', ...membersOf(root)].every((member) => {
    const manifest = manifestIn(join(root, member));
    return NEEDED.flatMap((key) => Object.keys(tableAt(manifest, key))).every((name) => {
      const places = [member, ''].map((folder) => pathIn(folder, `node_modules/${name}`));
      const place = places.find((path) => existsSync(join(root, path)));
      const version = place && valueAt(locked, place, 'version');
      return place && (!version || version === manifestIn(join(root, place))?.version);
    });
  });
}

// None of these writes a lockfile, and each leaves alone what is already in place.
function installCommand(root: string): string {
  const manifest = manifestIn(root);
  const isLocked = lockfilesIn(root).length > 0;
  switch (packageManagerOf(manifest, namesIn(root)) ?? 'npm') {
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

export function nodeInstalls(site: LaneSite): Install[] {
  const folders = projectFolders(site, {
    isProject: (folder) => existsSync(join(folder, 'package.json')),
    isLocked: (folder) => lockfilesIn(folder).length > 0,
    isInUse: (folder) => existsSync(join(folder, 'node_modules')),
  });
  const roots = new Set(folders.map((folder) => installRootOf(site.lane, folder)));
  return [...roots].reverse().flatMap((folder) => {
    const root = join(site.lane, folder);
    const manifest = manifestIn(root);
    if (!DECLARED.some((key) => Object.keys(tableAt(manifest, key)).length) && !membersOf(root).length) return [];
    const label = installCommand(root);
    return { folder, label, script: restartable(label), inputs: nodeInputs(root) };
  });
}
