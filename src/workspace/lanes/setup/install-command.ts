import { join } from 'node:path';
import { quote } from 'shell-quote';
import { digest } from '../../../lib/text.js';
import { listFolderAndParents, listingEachOnce } from '../../path-rules.js';
import { digestOfFiles, type Install } from './installs.js';
import { nodeInstalls } from './node-packages.js';
import { OTHER_LOCKFILES, otherInstalls } from './other-packages.js';
import type { LanePaths } from './paths.js';
import { pythonInstalls } from './virtualenv.js';

export interface SetupCommand {
  /** For `sh`. */
  command: string;
  /** The command in a few words, for people. */
  label: string;
  /** Absolute. */
  cwd: string;
}

export interface Setup {
  /** Runs once for each fingerprint, and all lanes share what it makes. */
  install?: SetupCommand;
  /** Runs for every commit, since what it makes may follow the sources. */
  generate?: SetupCommand;
  /** Set for a command that may do both. It then is both, and only the packages that it installs are shared. */
  repeatsInstall?: boolean;
  /** The package.json files whose own scripts are left to `generate`. */
  manifests: string[];
  /** Changes when the dependencies may, as do the files that the git pathspecs in `sources` match. */
  fingerprint: string;
  sources: string[];
}

const INSTALLER =
  /^((npm|pnpm|yarn|bun) (ci|i|install)|(python3? -m |uv )?pip3? install|(uv|pipenv) sync|(poetry|pipenv|bundle|composer|pod) install|go mod download|cargo fetch|mix deps\.get)( [\w ./=:@,[\]-]*)?$|^yarn( --[\w-]+)*$/;

/** What gives the lane its dependencies. `override` is the `setup` setting. */
export function findSetup(paths: LanePaths, override: string | undefined): Setup | undefined {
  if (override?.trim() === '') return undefined;
  const installs = listingEachOnce(() => [...nodeInstalls(paths), ...pythonInstalls(paths), ...otherInstalls(paths)]);
  const others = listFolderAndParents(paths.folder).map((folder) =>
    digestOfFiles(join(paths.lane, folder), OTHER_LOCKFILES),
  );
  const inputs = [installs.map(({ folder, inputs }) => [folder, inputs]), override === undefined || [override, others]];
  const found: Setup = {
    install: joinSteps(paths, installs),
    generate: joinSteps(
      paths,
      installs.flatMap(({ folder, generate }) => (generate ? { folder, ...generate } : [])),
    ),
    manifests: installs.flatMap(({ manifests = [] }) => manifests),
    fingerprint: digest(JSON.stringify(inputs), 16),
    sources: installs.flatMap(({ sources = [] }) => sources),
  };
  if (override !== undefined) return { ...found, ...splitOverride(paths, override, installs, found) };
  return installs.length ? found : undefined;
}

function joinSteps(paths: LanePaths, all: Pick<Install, 'folder' | 'label' | 'script'>[]): SetupCommand | undefined {
  const steps = all.filter(({ script }) => script);
  if (!steps.length) return undefined;
  return {
    command: steps
      .map(({ folder, script }) => `(cd ${quote([join(paths.lane, folder)])} || exit\n${script})`)
      .join(' &&\n'),
    label: steps.map(({ folder, label }) => (folder ? `${label} (in ${folder})` : label)).join('; '),
    cwd: join(paths.lane, paths.folder),
  };
}

/** In `npm ci && npm run codegen`, the first part depends on the lockfile alone. Of other commands nothing is known. */
function splitOverride(paths: LanePaths, override: string, installs: Install[], found: Setup): Partial<Setup> {
  const cwd = join(paths.lane, paths.folder);
  // With no virtualenv of the lane's own, a `pip install` would change the user's.
  const prelude = installs.flatMap(({ prelude }) => (prelude ? `(${prelude}) || exit` : []));
  const toInstall = (label: string): SetupCommand => ({ command: [...prelude, label].join('\n'), label, cwd });

  const parts = override.split('&&');
  const other = parts.findIndex((part) => !INSTALLER.test(part.trim()));
  if (other === 0 || /[|;\n]/.test(override)) {
    const generate = { command: override, label: override, cwd };
    // With no packages to share, one run is enough.
    const install = found.install && toInstall(override);
    return { install, generate, repeatsInstall: Boolean(install), manifests: [] };
  }
  const installers = (other < 0 ? parts : parts.slice(0, other)).join('&&').trim();
  const rest = other < 0 ? '' : parts.slice(other).join('&&').trim();
  const own =
    /\b(npm|pnpm|yarn|bun|composer)\b/.test(installers) && !installers.includes('--ignore-scripts') && found.generate;
  const steps = [...(own ? [own] : []), ...(rest ? [{ command: rest, label: rest }] : [])];
  const generate = {
    command: steps.map(({ command }) => command).join(' &&\n'),
    label: steps.map(({ label }) => label).join('; '),
    cwd,
  };
  return { install: toInstall(installers), generate: steps.length ? generate : undefined };
}
