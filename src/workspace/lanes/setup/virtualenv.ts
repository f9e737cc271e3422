import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { quote } from 'shell-quote';
import { packageFile } from '../../../lib/files.js';
import { parseToml, getStrings, getObject, getValue } from '../../manifests.js';
import { listEntries, listFolderAndParents, joinPath } from '../../path-rules.js';
import type { PlainObject } from '../../../lib/is-object.js';
import { digestOfFiles, listNames, projectFolders, readTextIfThere, type Install } from './installs.js';
import type { LanePaths } from './paths.js';

// Each installs into the active virtualenv, or else makes `.venv`.
const LOCK_TOOLS: Record<string, string> = {
  'uv.lock': 'UV_PROJECT_ENVIRONMENT="${VIRTUAL_ENV:-.venv}" uv sync --frozen --compile-bytecode',
  'poetry.lock': 'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction',
  'Pipfile.lock': 'PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev',
};
const REQUIREMENTS = /^((dev|tests?)[-_])?requirements([-_.](base|dev|tests?|testing|lint))?\.txt$/;
const FOR_DEVELOPMENT = ['dev', 'test', 'tests', 'testing', 'lint'];
/** What an editable install compiles, and so does not follow as it changes. */
const EXTENSION_SOURCES = ['*.c', '*.cc', '*.cpp', '*.h', '*.pyx', '*.rs'];
const PIP = 'python3 -m pip install --disable-pip-version-check';

const readPyproject = (folder: string): PlainObject | undefined =>
  parseToml(readTextIfThere(join(folder, 'pyproject.toml')));
const findLockfile = (folder: string): string | undefined =>
  listNames(folder).find((name) => Object.hasOwn(LOCK_TOOLS, name));

const findVirtualenv = (folder: string): string | undefined =>
  listEntries(folder)
    .filter((entry) => !entry.isFile())
    .map(({ name }) => join(folder, name))
    .sort()
    .find((path) => existsSync(join(path, 'pyvenv.cfg')));

function listRequirements(folder: string): string[] {
  const split = listNames(join(folder, 'requirements')).filter((name) => REQUIREMENTS.test(`requirements-${name}`));
  return [
    ...listNames(folder).filter((name) => REQUIREMENTS.test(name)),
    ...split.map((name) => `requirements/${name}`),
  ];
}

const isPackage = (folder: string): boolean =>
  existsSync(join(folder, 'setup.py')) || readPyproject(folder)?.['build-system'] !== undefined;

const isDescribed = (folder: string): boolean =>
  !!(findLockfile(folder) ?? listRequirements(folder)[0] ?? readPyproject(folder)?.project) || isPackage(folder);

function declaredPackages(pyproject: PlainObject | undefined): string[] {
  const groups = [getObject(pyproject, 'project', 'optional-dependencies'), getObject(pyproject, 'dependency-groups')];
  const own = `${getStrings(pyproject, 'project', 'name')[0]}[`;
  return [
    ...getStrings(pyproject, 'project', 'dependencies'),
    ...groups.flatMap((group) => FOR_DEVELOPMENT.flatMap((name) => getStrings(group, name))),
  ].filter((requirement) => !requirement.startsWith(own));
}

/** The files that may name packages, but for pyproject.toml. A requirements file may include any other. */
function listInputFiles(folder: string): string[] {
  const files = listNames(folder).filter((name) =>
    /^(.*(requirements|constraints).*\.txt|setup\.(py|cfg)|\.python-version)$/.test(name),
  );
  const split = listNames(join(folder, 'requirements')).map((name) => `requirements/${name}`);
  return [...Object.keys(LOCK_TOOLS), ...files, ...split];
}

function digestInputs(folder: string): string {
  const pyproject = readPyproject(folder);
  const tables = ['build-system', 'dependency-groups', 'tool.uv', 'tool.poetry', 'tool.setuptools'];
  const fields = ['name', 'requires-python', 'dependencies', 'optional-dependencies', 'scripts', 'entry-points'];
  const values = [...tables, ...fields.map((field) => `project.${field}`)].map((path) =>
    getValue(pyproject, ...path.split('.')),
  );
  return JSON.stringify([values, digestOfFiles(folder, listInputFiles(folder))]);
}

export interface Virtualenv {
  /** The project's folder, relative to the root. */
  folder: string;
  /** Absolute, in the lane. */
  path: string;
  /** The checkout's, which lends its interpreter and packages. */
  model?: string;
}

/** The virtualenvs that a lane should have, nearest first, whether or not they are built yet. */
export function listVirtualenvs(paths: LanePaths, env: NodeJS.ProcessEnv): Virtualenv[] {
  const { checkout, lane } = paths;
  const modelIn = (folder: string): string | undefined => checkout && findVirtualenv(join(checkout, folder));
  const folders = projectFolders(paths, {
    isProject: (folder) => isDescribed(folder) || !!modelIn(folder.slice(lane.length)),
    isLocked: (folder) => !!(findLockfile(folder) ?? listRequirements(folder)[0]),
    isInUse: (folder) => !!findVirtualenv(folder),
  });
  const hasCode = (folder: string): boolean =>
    ['', 'src', 'tests'].some((part) => listNames(join(lane, folder, part)).some((name) => name.endsWith('.py')));
  if (!folders.length && (env.VIRTUAL_ENV ?? env.CONDA_PREFIX) && hasCode(paths.folder)) folders.push(paths.folder);
  // A member of a uv workspace shares the virtualenv at the workspace's root.
  const isMember = (folder: string): boolean =>
    !findLockfile(join(lane, folder)) &&
    listFolderAndParents(folder).some((above) => existsSync(join(lane, above, 'uv.lock')));
  return folders
    .filter((folder) => !isMember(folder))
    .map((folder) => {
      const own = modelIn(folder);
      const model = own ?? listFolderAndParents(folder).map(modelIn).find(Boolean);
      // Scripts may name it, so the name is kept, unless `python -m venv .` made it out of a source folder.
      const name = own && /env/i.test(basename(own)) ? basename(own) : '.venv';
      return { folder, path: join(lane, folder, name), model };
    });
}

function pipCommands(root: string): string[] {
  const wanted = [...listRequirements(root).flatMap((file) => ['-r', file]), ...declaredPackages(readPyproject(root))];
  // Building the package takes the network, and its code is on the path without that.
  const itself = `{ ${PIP} --retries 0 -e . || echo 'The project is used from its folder, not installed.'; }`;
  return [...(wanted.length ? [`${PIP} ${quote(wanted)}`] : []), ...(isPackage(root) ? [itself] : [])];
}

/** uv installs the group `dev` unasked, but not the extras in which many projects keep their test tools. */
function lockToolCommand(root: string): string | undefined {
  const lockfile = findLockfile(root) ?? '';
  if (lockfile !== 'uv.lock') return LOCK_TOOLS[lockfile];
  const flags = (flag: string, ...table: string[]): string[] =>
    FOR_DEVELOPMENT.filter((name) => getValue(readPyproject(root), ...table, name)).map((name) => `${flag} ${name}`);
  const wanted = [...flags('--extra', 'project', 'optional-dependencies'), ...flags('--group', 'dependency-groups')];
  return [LOCK_TOOLS[lockfile], ...wanted].join(' ');
}

function planInstall({ checkout, lane }: LanePaths, { folder, path, model }: Virtualenv): Install {
  const root = join(lane, folder);
  const inputs = digestInputs(root);
  const tool = lockToolCommand(root);
  const common = {
    folder,
    inputs,
    sources: isPackage(root) ? EXTENSION_SOURCES.map((glob) => joinPath(folder, glob)) : [],
  };
  const label = `build the virtualenv ${basename(path)}`;
  const clear = `rm -rf ${quote([path])} && unset VIRTUAL_ENV`;
  const hasModel = model !== undefined || process.env.VIRTUAL_ENV !== undefined;

  const python = model && existsSync(join(model, 'bin/python')) ? join(model, 'bin/python') : 'python3';
  const sources = isPackage(root) || readPyproject(root)?.project ? [join(root, 'src'), root] : [];
  const declarations = isDescribed(root) ? ['pyproject.toml', ...listInputFiles(root)] : [];
  const build = quote([
    ...[python, packageFile('assets', 'build_venv.py'), path, checkout ?? lane, lane],
    ...['--sources', ...sources],
    ...['--declarations', ...declarations.map((name) => join(root, name))],
  ]);
  const prelude = `${clear} && ${build} && export VIRTUAL_ENV=${quote([path])} PATH=${quote([join(path, 'bin')])}:"$PATH"`;
  if (tool && !hasModel) return { ...common, label, prelude, script: `${clear} && ${tool}` };

  const install = (tool ? [tool] : pipCommands(root)).join(' && ') || 'true';
  // Offline, the packages that the user works with are the best there are for the same requirements.
  const canBorrow = hasModel && checkout && digestInputs(join(checkout, folder)) === inputs;
  const fallback = canBorrow ? ` || echo 'Using the packages of your own virtualenv.'` : '';
  return { ...common, label, prelude, script: `${prelude} && { ${install}${fallback}; }` };
}

export const pythonInstalls = (paths: LanePaths): Install[] =>
  listVirtualenvs(paths, process.env).map((virtualenv) => planInstall(paths, virtualenv));
