import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { stopServer } from '../../src/temporal/dev-server/lifecycle.js';

const foldersIn = (folder: string): string[] =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? join(folder, entry.name) : [],
  );

/** Stops the shared server, and any that a failed test left running. */
export default async function tearDown(): Promise<void> {
  const root = process.env.RALPH_TEST_ROOT;
  if (!root) return;
  for (const home of foldersIn(root).flatMap((folder) => [folder, ...foldersIn(folder)])) {
    process.env.RALPH_HOME = home;
    if (existsSync(join(home, 'server', 'server.log'))) await stopServer();
  }
  rmSync(root, { recursive: true, force: true, maxRetries: 3 });
}
