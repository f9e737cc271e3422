import { join } from 'node:path';
import { execa } from 'execa';
import { UsageError } from '../../lib/errors.js';
import { createFetch } from '../../lib/fetch.js';
import { condaSources, FETCH_TIMEOUT_MS, installProgram, type Download } from '../../lib/install-program.js';
import { digest } from '../../lib/text.js';
import { CLI_CHECKSUMS, CLI_VERSION } from './version.js';

const PLATFORM = `${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}`;

interface Archive {
  url: string;
  sha256?: string;
}

const RELEASE: Archive = {
  url: `https://github.com/temporalio/cli/releases/download/v${CLI_VERSION}/temporal_cli_${CLI_VERSION}_${PLATFORM}.tar.gz`,
  sha256: CLI_CHECKSUMS[PLATFORM],
};

export async function installBinary(target: string, archive = RELEASE): Promise<string> {
  const sources = [...condaSources(`temporalio-cli=${CLI_VERSION}`, 'temporal'), downloadSource(archive)];
  const failures = await installProgram(`the Temporal CLI ${CLI_VERSION}`, target, sources);
  if (!failures) return target;
  throw new UsageError(
    `Cannot get the Temporal CLI.\n${failures.map((failure) => `  ${failure}\n`).join('')}` +
      'Install it (https://docs.temporal.io/cli) on PATH, set temporal_path, or set TEMPORAL_ADDRESS to use a cluster.',
  );
}

const downloadSource = ({ url, sha256 }: Archive): Download => ({
  name: new URL(url).host,
  async fetch(folder, env) {
    if (!sha256) throw new Error(`there is no build for ${PLATFORM}`);
    const response = await createFetch()(url, { signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const input = Buffer.from(await response.arrayBuffer());
    if (digest(input, 64) !== sha256) throw new Error('the download does not have the checksum of the release');
    await execa('tar', ['-xzf', '-', '-C', folder, 'temporal'], { env, input });
    return join(folder, 'temporal');
  },
});
