import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensureBinary } from '../../src/temporal/dev-server/binary.js';
import { ensureServer } from '../../src/temporal/dev-server/lifecycle.js';
import { describeLocalServer } from '../../src/temporal/dev-server/files.js';
import { packageFile } from '../../src/lib/files.js';
import { findSandboxes } from './sandbox.js';

const CACHE = packageFile('node_modules/.cache/ralph-temporal');

/** One Temporal server for the whole test run, in a home of its own. */
export default async function setUp(): Promise<void> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'ralph-test-')));
  // Tests must never reach the developer's own cluster or state.
  for (const name of Object.keys(process.env))
    if (name.startsWith('TEMPORAL_')) Reflect.deleteProperty(process.env, name);
  process.env.TEMPORAL_CONFIG_FILE = join(root, 'temporal.toml');
  process.env.RALPH_TEST_ROOT = root;

  process.env.RALPH_HOME = join(root, 'shared-server');
  const binary = await ensureBinary({}, CACHE);
  const server = await ensureServer({ temporal_path: binary });
  process.env.RALPH_TEST_TEMPORAL_BINARY = binary;
  process.env.RALPH_TEST_TEMPORAL_ADDRESS = describeLocalServer(server).connectionOptions.address;
  await findSandboxes(CACHE);
  process.env.RALPH_HOME = join(root, 'home');
}
