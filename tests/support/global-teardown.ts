import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { stopServer } from '../../src/server/local.js';

export default async function tearDown(): Promise<void> {
  const root = process.env.RALPH_TEST_ROOT;
  if (!root) return;
  process.env.RALPH_HOME = join(root, 'shared-server');
  await stopServer();
  rmSync(root, { recursive: true, force: true, maxRetries: 3 });
}
