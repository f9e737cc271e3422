import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listFolderAndParents, joinPath } from '../../path-rules.js';
import { digestOfFiles, listNames, type Install } from './installs.js';
import type { LanePaths } from './paths.js';

/** Tools that install into the project. `marker` is what they leave there, which shows that the user runs them. */
const TOOLS = [
  {
    lockfile: 'composer.lock',
    marker: 'vendor/autoload.php',
    script: 'composer install --no-interaction',
    generate: 'composer dump-autoload',
  },
  { lockfile: 'Gemfile.lock', marker: 'vendor/bundle', script: 'bundle install' },
  { lockfile: 'mix.lock', marker: 'deps', script: 'mix deps.get' },
  { lockfile: 'Podfile.lock', marker: 'Pods', script: 'pod install' },
  { lockfile: 'bower.json', marker: 'bower_components', script: 'bower install' },
];

/** The user's own set-up command may install from any of these. */
export const OTHER_LOCKFILES = [...TOOLS.map(({ lockfile }) => lockfile), 'go.sum', 'Cargo.lock'];

export function otherInstalls({ checkout, lane, folder: start }: LanePaths): Install[] {
  const below = listNames(join(lane, start)).map((name) => joinPath(start, name));
  return [...listFolderAndParents(start), ...below].flatMap((folder) =>
    TOOLS.filter(({ marker }) => checkout && existsSync(join(checkout, folder, marker)))
      .filter(({ lockfile }) => existsSync(join(lane, folder, lockfile)))
      .map(({ lockfile, script, generate }) => ({
        folder,
        script,
        label: script,
        generate: generate === undefined ? undefined : { label: generate, script: generate },
        inputs: digestOfFiles(join(lane, folder), [lockfile]),
      })),
  );
}
