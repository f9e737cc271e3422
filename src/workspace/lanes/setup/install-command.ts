import { join } from 'node:path';
import { quote } from 'shell-quote';
import { digest } from '../../../lib/text.js';
import { foldersUpFrom, listingEachOnce } from '../../path-rules.js';
import { digestOfFiles } from './installs.js';
import { nodeInstalls } from './node-packages.js';
import type { LanePaths } from './paths.js';
import { pythonInstalls } from './virtualenv.js';

export interface SetupCommand {
  /** For `sh`. Right however often it is run, and wherever it was last cut short. */
  command: string;
  /** The command in a few words, for people. */
  label: string;
  /** Absolute. */
  cwd: string;
  /** Changes when the dependencies may. */
  fingerprint: string;
}

// We know no command for these, but the user's own may install from them.
const OTHER_LOCKFILES = ['Gemfile.lock', 'composer.lock', 'go.sum', 'Cargo.lock', 'mix.lock', 'Podfile.lock'];

/** What gives the lane its dependencies. `override` is the `setup` setting. */
export function findSetup(paths: LanePaths, override: string | undefined): SetupCommand | undefined {
  if (override?.trim() === '') return undefined;
  const installs = listingEachOnce(() => [...nodeInstalls(paths), ...pythonInstalls(paths)]);
  const inputs = installs.map(({ folder, inputs }) => [folder, inputs]);
  const cwd = join(paths.lane, paths.folder);

  if (override !== undefined) {
    const others = foldersUpFrom(paths.folder).map((folder) =>
      digestOfFiles(join(paths.lane, folder), OTHER_LOCKFILES),
    );
    // With no virtualenv of the lane's own, a `pip install` would change the user's.
    const prelude = installs.flatMap(({ prelude }) => (prelude ? `(${prelude}) || exit` : []));
    const command = [...prelude, override].join('\n');
    return { command, label: override, cwd, fingerprint: digest(JSON.stringify([override, inputs, others]), 16) };
  }

  if (!installs.length) return undefined;
  return {
    command: installs
      .map(({ folder, script }) => `(cd ${quote([join(paths.lane, folder)])} || exit\n${script})`)
      .join(' &&\n'),
    label: installs.map(({ folder, label }) => (folder ? `${label} (in ${folder})` : label)).join('; '),
    cwd,
    fingerprint: digest(JSON.stringify(inputs), 16),
  };
}
