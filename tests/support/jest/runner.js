// Jest would compile and load the product and its dependencies anew for each test file, which takes longer than most
// files' tests. This has Node import the file, so they load once for each worker. `jest.mock` has no effect.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import circus from 'jest-circus/runner';

const require = createRequire(import.meta.url);
let files = 0;

export default function runTestFile(globalConfig, config, environment, runtime, path, ...rest) {
  const query = `?test-file=${++files}`;
  const native = Object.assign(Object.create(runtime), {
    requireInternalModule: requireFramework,
    unstable_shouldLoadAsEsm: () => true,
    unstable_importModule(file) {
      Object.assign(globalThis, runtime.requireModuleOrMock(file, '@jest/globals'));
      return import(pathToFileURL(file) + query);
    },
  });
  return circus.default(globalConfig, config, environment, native, path, ...rest);
}

/** The framework holds the tests and listeners of one file, so each file gets a new one. */
function requireFramework(path) {
  Reflect.deleteProperty(require.cache, path);
  Reflect.deleteProperty(globalThis, Symbol.for('EVENT_HANDLERS'));
  return require(path);
}
