import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { findProgram } from '../find-program.js';
import { condaSources, FETCH_TIMEOUT_MS, installProgram, type Download } from '../install-program.js';

const RETRY_MS = 24 * 3_600_000;

/** Needs no root, and apt checks the package's signature. */
const aptSource: Download = {
  name: 'apt',
  async fetch(folder, env) {
    const options = { cwd: folder, env, stdin: 'ignore', timeout: FETCH_TIMEOUT_MS } as const;
    await execa('apt-get', ['download', 'bubblewrap'], options);
    await execa('dpkg-deb', ['--extract', ...readdirSync(folder), '.'], options);
    return join(folder, 'usr', 'bin', 'bwrap');
  },
};

/** Landlock stands in after a failure, so a machine without a network does not wait for this at every start. */
export async function installBubblewrap(target: string): Promise<string | undefined> {
  const failureFile = `${target}.failed`;
  if (Date.now() - (statSync(failureFile, { throwIfNoEntry: false })?.mtimeMs ?? 0) < RETRY_MS) return undefined;
  const sources = [...(findProgram('apt-get') ? [aptSource] : []), ...condaSources('bubblewrap', 'bwrap')];
  const failures = await installProgram('bubblewrap', target, sources);
  if (!failures) return target;
  writeFileSync(failureFile, failures.join('\n'));
  return undefined;
}
