// What Jest's global set-up does, for the scripts that run outside Jest.
import setUp from './global-setup.js';
import tearDown from './global-teardown.js';

/** Starts a server for `Project` to use. The function that it gives stops it, and removes every temporary folder. */
export async function ownTemporal(): Promise<() => Promise<void>> {
  await setUp();
  return tearDown;
}

/** Enough for projects that start a server of their own. */
export async function useTemporalBinary(): Promise<void> {
  await setUp();
  await tearDown();
  delete process.env.RALPH_TEST_ROOT;
}
