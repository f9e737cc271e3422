import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { killTree } from '../../src/lib/process/kill-tree.js';
import { ownerMarker } from '../../src/lib/process/markers.js';
import { stopServer } from '../../src/temporal/dev-server/lifecycle.js';

/** Ends the shared server and whatever the tests left running, and removes their folders. */
export default async function tearDown(): Promise<void> {
  const root = process.env.RALPH_TEST_ROOT;
  if (!root) return;
  // First, since a worker would start its server again.
  await killTree({ marker: ownerMarker(root) }, 0);
  for (const log of globSync('{*,*/*}/server/server.log', { cwd: root, absolute: true })) {
    process.env.RALPH_HOME = join(log, '../..');
    await stopServer().catch(warn);
  }
  await rm(root, { recursive: true, force: true, maxRetries: 3 }).catch(warn);
}

/** Something that is left over says nothing against the tests' results. */
const warn = (error: Error): void => console.warn(`Could not clean up after the tests: ${error.message}`);
