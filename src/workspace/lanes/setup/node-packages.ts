import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { quote } from 'shell-quote';
import { globSync } from 'tinyglobby';
import {
  NODE_LOCKFILES,
  detectPackageManager,
  parseJson,
  parseYaml,
  getStrings,
  getObject,
  getValue,
  readScripts,
  type PackageManager,
} from '../../manifests.js';
import { decodeText } from '../../file-tree.js';
import { listFolderAndParents, joinPath } from '../../path-rules.js';
import type { PlainObject } from '../../../lib/is-object.js';
import { digestOfFiles, listNames, projectFolders, readTextIfThere, type Install } from './installs.js';
import type { LanePaths } from './paths.js';

const DECLARED = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'];
const RELEVANT = [
  ...DECLARED,
  'name',
  'bin',
  'allowScripts',
  'trustedDependencies',
  'overrides',
  'resolutions',
  'pnpm',
  'workspaces',
  'packageManager',
];
const OWN_SCRIPTS = ['install', 'postinstall', 'prepare'];
const SETTINGS = ['.npmrc', '.yarnrc', '.yarnrc.yml', 'pnpm-workspace.yaml', '.pnpmfile.cjs', 'bunfig.toml'];

const readManifest = (folder: string): PlainObject | undefined =>
  parseJson(readTextIfThere(join(folder, 'package.json')));
const listLockfiles = (folder: string): string[] =>
  listNames(folder).filter((name) => Object.hasOwn(NODE_LOCKFILES, name));

/** The packages of the workspace whose root is `root`, relative to it. */
function listWorkspaceMembers(root: string): string[] {
  const manifest = readManifest(root);
  const pnpm = parseYaml(readTextIfThere(join(root, 'pnpm-workspace.yaml')));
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
const findInstallRoot = (root: string, folder: string): string =>
  listFolderAndParents(folder)
    .slice(1)
    .find((above) => listWorkspaceMembers(join(root, above)).some((member) => joinPath(above, member) === folder)) ??
  folder;

/** Changes when what gets installed in `root` may, and not when a script or a description does. */
function nodeInputs(root: string): string {
  const manifests = ['', ...listWorkspaceMembers(root)].map((member) => {
    const manifest = readManifest(join(root, member));
    return [member, RELEVANT.map((key) => manifest?.[key]), getValue(manifest, 'scripts', 'preinstall')];
  });
  const patches = listNames(join(root, 'patches')).map((name) => `patches/${name}`);
  return JSON.stringify([manifests, digestOfFiles(root, [...listLockfiles(root), ...SETTINGS, ...patches])]);
}

const findManager = (root: string): PackageManager =>
  detectPackageManager(readManifest(root), listNames(root)) ?? 'npm';

const isModernYarn = (root: string): boolean =>
  findManager(root) === 'yarn' &&
  (existsSync(join(root, '.yarnrc.yml')) || /^yarn@[2-9]/.test(String(readManifest(root)?.packageManager)));

/** Whether a manifest declares other packages than npm's lockfile was made for. */
function isNpmLockStale(root: string): boolean {
  const locked = getObject(parseJson(readTextIfThere(join(root, 'package-lock.json'))), 'packages');
  const describe = (manifest: PlainObject | undefined): string => String(listDeclared(manifest).map(String).sort());
  return (
    '' in locked &&
    ['', ...listWorkspaceMembers(root)].some(
      (member) => describe(readManifest(join(root, member))) !== describe(getObject(locked, member)),
    )
  );
}

/** None of these writes a lockfile. `usersRoot` is the same folder in the checkout. */
function installCommand(root: string, usersRoot: string | undefined): string {
  const isLocked = listLockfiles(root).length > 0;
  switch (findManager(root)) {
    case 'npm':
      // `npm install` makes up for a stale lockfile, which a clone's `npm ci` refuses. Only the user's own may be stale.
      if (usersRoot && isNpmLockStale(root) && !isNpmLockStale(usersRoot))
        return 'npm ci --include=dev --prefer-offline --no-audit --no-fund';
      return `npm install --no-save ${isLocked ? '' : '--no-package-lock '}--include=dev --prefer-offline --no-audit --no-fund`;
    case 'pnpm':
      return `pnpm install ${isLocked ? '--frozen-lockfile' : '--no-lockfile'}`;
    case 'bun':
      return `bun install ${isLocked ? '--frozen-lockfile' : '--no-save'}`;
    case 'yarn':
      return isModernYarn(root) ? 'yarn install --immutable' : 'yarn install --pure-lockfile --non-interactive';
  }
}

/** A manifest less the scripts that `ownScripts` runs. */
export function withoutOwnScripts(content: Buffer): string {
  const manifest = parseJson(decodeText(content));
  const scripts = Object.entries(getObject(manifest, 'scripts')).filter(([name]) => !OWN_SCRIPTS.includes(name));
  return `${JSON.stringify({ ...manifest, scripts: Object.fromEntries(scripts) }, null, 2)}\n`;
}

const listDeclared = (manifest: PlainObject | undefined): [string, unknown][] =>
  DECLARED.flatMap((key) => Object.entries(getObject(manifest, key)));

/** The workspace's packages, each after those that it needs, and the root last. */
function inBuildOrder(root: string): string[] {
  const members = new Map(listWorkspaceMembers(root).map((member) => [member, readManifest(join(root, member))]));
  const byName = new Map([...members].map(([member, manifest]) => [manifest?.name, member]));
  const [seen, order] = [new Set(['.']), [] as string[]];
  const visit = (member: string | undefined): void => {
    if (member === undefined || seen.has(member)) return;
    seen.add(member);
    for (const [name] of listDeclared(members.get(member))) visit(byName.get(name));
    order.push(member);
  };
  for (const member of members.keys()) visit(member);
  return [...order, ''];
}

/** The scripts that an install runs for the project's own packages, such as a code generator or Husky. */
function ownScripts(lane: string, folder: string): Pick<Install, 'generate' | 'manifests'> {
  const root = join(lane, folder);
  const manager = findManager(root);
  const steps = inBuildOrder(root).flatMap((member) => {
    const scripts = readScripts(readManifest(join(root, member)));
    // Running `install` runs `postinstall` too, except in later Yarns, which also never run `prepare`.
    const skipped = isModernYarn(root) ? 'prepare' : scripts.has('install') && 'postinstall';
    return OWN_SCRIPTS.filter((name) => scripts.has(name) && name !== skipped).map((name) => ({
      member,
      command: `${manager} run ${name}`,
    }));
  });
  if (!steps.length) return {};
  const commands = steps.map(({ member, command }) => `(cd ${quote([`./${member}`])} && ${command})`);
  const unlessForbidden = '[ "$(npm config get ignore-scripts --no-workspaces 2>/dev/null)" != true ] || exit 0';
  return {
    manifests: [...new Set(steps.map(({ member }) => joinPath(folder, joinPath(member, 'package.json'))))],
    generate: {
      label: [...new Set(steps.map(({ command }) => command))].join('; '),
      script: `${unlessForbidden}\n${commands.join(' &&\n')}`,
    },
  };
}

/** Packages that lie in the repository are copied in by some managers, and Prisma's own script reads the schema. */
function listSources(lane: string, folder: string): string[] {
  return inBuildOrder(join(lane, folder)).flatMap((member) =>
    listDeclared(readManifest(join(lane, folder, member))).flatMap(([name, version]) => {
      if (name === '@prisma/client') return ['*.prisma'];
      const local = /^(?:file:|(?=\.\.?\/))([^/~].*)/.exec(String(version))?.[1];
      const path = local && joinPath(joinPath(folder, member), local);
      return path && !path.startsWith('..') ? [`:(literal)${path}`] : [];
    }),
  );
}

export function nodeInstalls(paths: LanePaths): Install[] {
  const folders = projectFolders(paths, {
    isProject: (folder) => existsSync(join(folder, 'package.json')),
    isLocked: () => true,
    isInUse: (folder) => existsSync(join(folder, 'node_modules')),
  });
  const roots = new Set(folders.map((folder) => findInstallRoot(paths.lane, folder)));
  return [...roots].reverse().flatMap((folder) => {
    const root = join(paths.lane, folder);
    const needsPackages = listDeclared(readManifest(root)).length > 0 || listWorkspaceMembers(root).length > 0;
    const own = ownScripts(paths.lane, folder);
    if (!needsPackages && !own.generate) return [];
    const label = installCommand(root, paths.checkout && join(paths.checkout, folder));
    const script = needsPackages ? label : undefined;
    return { folder, label, script, inputs: nodeInputs(root), sources: listSources(paths.lane, folder), ...own };
  });
}
