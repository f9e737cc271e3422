import { join } from 'node:path';
import { execa } from 'execa';
import { UsageError } from '../../lib/errors.js';
import { condaSources, FETCH_TIMEOUT_MS, installProgram, type Source } from '../../lib/install-program.js';
import { CLI_VERSION } from './version.js';

export async function installBinary(target: string, site = 'https://temporal.download'): Promise<string> {
  const sources = [...condaSources(`temporalio-cli=${CLI_VERSION}`, 'temporal'), downloadSource(site)];
  const failures = await installProgram(`the Temporal CLI ${CLI_VERSION}`, target, sources);
  if (!failures) return target;
  throw new UsageError(
    `Cannot get the Temporal CLI.\n${failures.map((failure) => `  ${failure}\n`).join('')}` +
      'Install it (https://docs.temporal.io/cli) on PATH, set temporal_path, or set TEMPORAL_ADDRESS to use a cluster.',
  );
}

const downloadSource = (site: string): Source => ({
  name: site,
  async fetch(folder, env) {
    const arch = process.arch === 'x64' ? 'amd64' : process.arch;
    const response = await fetch(`${site}/cli/archive/v${CLI_VERSION}?platform=${process.platform}&arch=${arch}`, {
      signal: AbortSignal.timeout(FETCH_TIMEOUT_MS),
    });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    await execa('tar', ['-xzf', '-', '-C', folder, 'temporal'], {
      env,
      input: Buffer.from(await response.arrayBuffer()),
    });
    return join(folder, 'temporal');
  },
});
