export default {
  roots: ['tests'],
  // These are slow or need real agent CLIs, package registries or tmux, and have commands of their own.
  testPathIgnorePatterns: ['tests/guides', 'tests/real-agents', 'tests/real-builds', 'tests/terminal'],
  testRunner: './tests/support/jest/runner.js',
  testEnvironment: './tests/support/jest/environment.js',
  transform: {},
  globalSetup: './tests/support/jest/setup.js',
  globalTeardown: './tests/support/jest/teardown.js',
  setupFilesAfterEnv: ['./tests/support/jest/after-each.ts'],
  testTimeout: 90_000,
  // More than there may be cores, since many tests wait on timers.
  maxWorkers: 4,
};
