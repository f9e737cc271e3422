// Test files run in the worker's own global scope, where they can share the modules that it has loaded.
import { ModernFakeTimers } from '@jest/fake-timers';
import { ModuleMocker } from 'jest-mock';
import './typescript.js';

const { markerEnv, ownerMarker } = await import('../../../src/lib/process/markers.ts');
const { killTree } = await import('../../../src/lib/process/kill-tree.ts');

/** Every process that this worker's tests start inherits it, beside the marker that the global teardown looks for. */
const marker = ownerMarker(`tests ${process.pid}`);

export default class SharedEnvironment {
  global = globalThis;
  moduleMocker = new ModuleMocker(globalThis);
  #before = { env: process.env, exit: process.exit, console, formatStack: Error.prepareStackTrace };

  constructor({ projectConfig }) {
    this.fakeTimersModern = new ModernFakeTimers({ config: projectConfig, global: globalThis });
  }

  /** Jest asks for this method, and does not call it, since it loads no module. */
  getVmContext() {
    return null;
  }

  setup() {
    process.env = { ...process.env, ...markerEnv(ownerMarker(process.env.RALPH_TEST_ROOT), marker) };
    // Jest's own formatter knows no source maps but those of the files that Jest has compiled.
    Error.prepareStackTrace = this.#before.formatStack;
    Error.stackTraceLimit = 20;
  }

  /** A test that has failed or timed out never came to the end of its processes. */
  async handleTestEvent({ name, test }) {
    if (name === 'test_done' && test.errors.length > 0 && !test.concurrent) await killTree({ marker }, 0);
  }

  teardown() {
    this.fakeTimersModern.dispose();
    const { env, exit, console } = this.#before;
    Object.assign(process, { env, exit });
    globalThis.console = console;
  }
}
