export default {
  roots: ['tests'],
  // These are slow or need real agent CLIs, package registries or tmux, and have commands of their own.
  testPathIgnorePatterns: ['tests/guides', 'tests/real-agents', 'tests/real-builds', 'tests/terminal'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'typescript' } } }] },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  globalSetup: './tests/support/jest-setup.js',
  globalTeardown: './tests/support/jest-teardown.js',
  testTimeout: 90_000,
  // More than there may be cores, since many tests wait on timers.
  maxWorkers: 4,
};
