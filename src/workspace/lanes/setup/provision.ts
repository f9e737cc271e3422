import { existsSync, statSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { Git } from '../../git/git.js';
import { listEntries, envFiles, foldersUpFrom, isFile, joinPath } from '../../path-rules.js';
import { copyForLane, stagingDir, type Roots } from './copy.js';
import { provisionHooks } from './hooks.js';
import { digestOfFiles } from './installs.js';
import { findInstallRoot, isInstalled, nodeInputs, nodeInstalls } from './node-packages.js';
import { findSetup } from './install-command.js';
import type { LaneSetup, LanePaths } from './paths.js';
import { pythonInstalls } from './virtualenv.js';

const LOCAL_SETTINGS =
  /(^|\/)(\.(npmrc|yarnrc|yarnrc\.yml|nvmrc|node-version|python-version|ruby-version|tool-versions)|(local|gradle)\.properties|local_settings\.py|next-env\.d\.ts|go\.work|[^/]+\.local\.(json|toml|ya?ml|[cm]?[jt]s|py)|config\/(master\.key|database\.yml)|\.cargo\/config(\.toml)?|\.bundle\/config)$/;
const LARGEST_SETTINGS = 1_000_000;

const NODE_PACKAGES = /(^|\/)(node_modules|\.pnp\.(cjs|loader\.mjs)|\.yarn\/(cache|unplugged|install-state\.gz))$/;
/** Other folders of dependencies, with the lockfiles beside them that say what they hold. */
const LOCKED_FOLDERS = new Map([
  ['vendor', ['composer.lock', 'go.sum', 'Gemfile.lock']],
  ['deps', ['mix.lock']],
  ['Pods', ['Podfile.lock']],
  ['bower_components', ['bower.json']],
]);

/** What git does not track, with a folder in place of its contents. */
async function listOthers(root: string, ...flags: string[]): Promise<string[]> {
  const paths = await new Git(root).list(['ls-files', '-z', '--others', '--directory', ...flags]);
  return paths.map((path) => path.replace(/\/$/, ''));
}

async function localFiles({ checkout, lane }: Roots, folder: string, ignored: string[]): Promise<string[]> {
  const isSmallFile = (path: string): boolean => isFile(path) && statSync(path).size < LARGEST_SETTINGS;
  const settings = ignored.filter((path) => LOCAL_SETTINGS.test(path) && isSmallFile(join(checkout, path)));
  const isInOtherRepository = (path: string): boolean =>
    foldersUpFrom(dirname(path)).some((up) => existsSync(join(checkout, up, '.git')) && !existsSync(join(lane, up)));
  const env = envFiles(checkout, folder).map((path) => relative(checkout, path));
  const paths = [...settings, ...env.filter((path) => !isInOtherRepository(path))];
  if (!paths.length) return [];
  const tracked = await Promise.all(
    [checkout, lane].map((root) => new Git(root).list(['ls-files', '-z', '--', ...paths])),
  );
  return paths.filter((path) => !tracked.flat().includes(path));
}

/** Whether `path` holds dependencies, installed for the same lockfile as the lane's. */
function isUsableDependency(
  { checkout, lane }: Roots,
  path: string,
  isSameInstall: (root: string) => boolean,
): boolean {
  if (NODE_PACKAGES.test(path)) {
    const folder = path.replace(NODE_PACKAGES, '');
    return existsSync(join(lane, folder)) && isSameInstall(findInstallRoot(lane, folder));
  }
  const lockfiles = LOCKED_FOLDERS.get(basename(path)) ?? [];
  const [theirs, ours] = [checkout, lane].map((root) => digestOfFiles(join(root, dirname(path)), lockfiles));
  return !!ours && ours === theirs;
}

/** pnpm's launchers are scripts that hold absolute paths. */
async function repointLaunchers({ checkout, lane }: Roots, packages: string): Promise<void> {
  const folder = join(lane, packages, '.bin');
  for (const { name } of listEntries(folder).filter((entry) => entry.isFile())) {
    const text = await readFile(join(folder, name), 'utf8');
    if (text.startsWith('#!') && text.includes(`${checkout}/`))
      await writeFile(
        join(folder, name),
        text.replaceAll(`${checkout}/`, () => `${lane}/`),
      );
  }
}

/** Gives a new lane what the checkout has beyond its commits. Safe to repeat: what the lane has is left alone. */
export async function provisionLane(lanePaths: LanePaths): Promise<LaneSetup> {
  const { checkout, lane, folder } = lanePaths;
  if (!checkout) return { copied: [] };
  const roots = { checkout, lane };
  const copy = async (paths: string[]): Promise<string[]> => {
    const present = [...new Set(paths)].filter((path) => existsSync(join(checkout, path)));
    for (const path of present)
      if (!existsSync(join(lane, path))) await copyForLane(roots, join(checkout, path), join(lane, path));
    return present;
  };

  const [untracked, ignored] = await Promise.all([
    listOthers(checkout),
    listOthers(checkout, '--ignored', '--exclude-standard'),
  ]);
  const { hooksPath, paths: hookFiles } = await provisionHooks(roots, untracked);
  // First, since an .npmrc has a say in whether the dependencies are the same.
  const files = await copy([...hookFiles, ...(await localFiles(roots, folder, ignored))]);

  const verdicts = new Map<string, boolean>();
  const isSameInstall = (root: string): boolean => {
    if (!verdicts.has(root)) verdicts.set(root, nodeInputs(join(checkout, root)) === nodeInputs(join(lane, root)));
    return verdicts.get(root) === true;
  };
  const dependencies = await copy(untracked.filter((path) => isUsableDependency(roots, path, isSameInstall)));
  for (const path of dependencies) await repointLaunchers(roots, path);
  await rm(stagingDir(lane), { recursive: true, force: true });

  const isReady =
    !pythonInstalls(lanePaths).length &&
    nodeInstalls(lanePaths).every(
      (install) =>
        dependencies.includes(joinPath(install.folder, 'node_modules')) && isInstalled(join(lane, install.folder)),
    );
  const setupDone = isReady ? findSetup(lanePaths, undefined)?.fingerprint : undefined;
  return { copied: [...files, ...dependencies], hooksPath, setupDone };
}
