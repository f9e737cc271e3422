import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import type { PlanFiles } from '../../src/plan/types.js';
import { filesOnDisk } from '../../src/workspace/checks/discover.js';
import { findSetup } from '../../src/workspace/lanes/setup/install-command.js';
import { laneEnv } from '../../src/workspace/lanes/setup/env.js';
import type { LanePaths } from '../../src/workspace/lanes/setup/paths.js';
import { tempFolder, writeFiles, type Files } from '../support/folders.js';

export const filesOf = (files: Files): PlanFiles => filesOnDisk(writeFiles(tempFolder(), files));

const CONFIG = ['user.name=Test', 'user.email=test@example.com', 'protocol.file.allow=always', 'commit.gpgSign=false'];

export const git = (cwd: string, ...args: string[]): string =>
  execaSync('git', [...CONFIG.flatMap((setting) => ['-c', setting]), ...args], { cwd }).stdout;

export function commit(root: string, files: Files = {}): string {
  writeFiles(root, files);
  git(root, 'add', '-A');
  git(root, 'commit', '-q', '--allow-empty', '--no-verify', '-m', 'Change');
  return git(root, 'rev-parse', 'HEAD');
}

/** A repository with `tracked` committed and `local` left beside it, at a path that needs quoting. */
export function repository(tracked: Files, local: Files = {}): string {
  const root = join(tempFolder(), 'my café');
  git('.', 'init', '-q', '-b', 'main', root);
  commit(root, tracked);
  return writeFiles(root, local);
}

export function laneOf(checkout: string, folder = ''): LanePaths {
  const lane = join(tempFolder(), "a lane's $files");
  git(checkout, 'clone', '-q', '--shared', '.', lane);
  git(lane, 'remote', 'remove', 'origin');
  return { checkout, lane, folder };
}

export const OFFLINE = { npm_config_offline: 'true', PIP_NO_INDEX: '1' };

export const shell = (site: LanePaths, command: string, cwd = join(site.lane, site.folder)): string =>
  execaSync('sh', ['-c', command], { cwd, env: { ...laneEnv(site, process.env), ...OFFLINE }, extendEnv: false })
    .stdout;

export function setUp(site: LanePaths, override?: string): string {
  const { command, cwd } = findSetup(site, override)!.install!;
  return shell(site, command, cwd);
}

/** The path of an npm package that exports its own name. */
export function tarball(name: string, files: Files = {}): string {
  const folder = writeFiles(tempFolder(), {
    'package/package.json': { name, version: '1.0.0' },
    'package/index.js': `module.exports = '${name}';`,
    ...Object.fromEntries(Object.entries(files).map(([path, content]) => [`package/${path}`, content])),
  });
  execaSync('tar', ['czf', `${name}.tgz`, 'package'], { cwd: folder });
  return join(folder, `${name}.tgz`);
}

/**
 * Makes a virtualenv with a package `helper`, its program `helper`, and an editable install of the checkout's src/.
 * Installing pip takes seconds, so it borrows the machine's. Without one, each lane installs its own.
 */
export function virtualenv(path: string, checkout: string, { hasPip = true } = {}): string {
  execaSync('python3', ['-m', 'venv', '--without-pip', path]);
  const packages = execaSync(join(path, 'bin/python'), ['-c', 'import site; print(site.getsitepackages()[0])']).stdout;
  writeFiles(packages, {
    'helper.py': 'def main():\n    import app\n    print(app.__file__)\n',
    'helper-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: helper\nVersion: 1.0\n',
    'helper-1.0.dist-info/entry_points.txt': '[console_scripts]\nhelper = helper:main\n',
    '__editable__.app-1.0.pth': `${checkout}/src\n`,
  });
  const pip = hasPip && execaSync('python3', ['-c', 'import pip; print(pip.__path__[0])'], { reject: false }).stdout;
  if (pip) symlinkSync(pip, join(packages, 'pip'));
  return packages;
}
