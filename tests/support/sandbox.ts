import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../src/lib/find-program.js';
import { findSandboxBackend, NoSandboxError } from '../../src/lib/sandbox/choose.js';
import type { SandboxBackend, SandboxBackendName } from '../../src/lib/sandbox/types.js';

export const BACKEND_NAMES: SandboxBackendName[] =
  process.platform === 'darwin' ? ['sandbox-exec'] : ['bubblewrap', 'landlock'];

/** Tries each back end once for the whole test run. The tests of one that fails are skipped, and the others need none. */
export async function findSandboxes(cache: string): Promise<void> {
  const backends: SandboxBackend[] = [];
  for (const name of BACKEND_NAMES) {
    const found = await findSandboxBackend([name], cache);
    if (found instanceof NoSandboxError) console.warn(`\nSkipping the tests of ${found.failures.join()}`);
    backends.push(found instanceof NoSandboxError ? { name, program: '' } : found);
  }
  process.env.RALPH_TEST_SANDBOXES = JSON.stringify(backends);
  process.env.RALPH_SANDBOX ||= backends.find(({ program }) => program)?.name ?? 'optional';
}

/** One that does not work on this machine has an empty `program`. */
export const listBackends = (): SandboxBackend[] => JSON.parse(process.env.RALPH_TEST_SANDBOXES ?? '[]');

export const hasSandbox = (): boolean => process.env.RALPH_SANDBOX !== 'optional';

/** Puts the test run's bubblewrap into a folder for PATH. The product would otherwise fetch one for each project. */
export function withBubblewrap(folder: string): string {
  const program = listBackends().find(({ name }) => name === 'bubblewrap')?.program ?? findProgram('bwrap');
  if (program !== undefined) symlinkSync(program || '/bin/false', join(folder, 'bwrap'));
  return folder;
}
