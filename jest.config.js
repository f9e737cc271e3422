export default {
  roots: ['tests'],
  // Real agent CLIs have a command of their own: npm run test:agents.
  testPathIgnorePatterns: ['tests/real-agents'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'typescript' } } }] },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  globalSetup: './tests/support/jest-setup.js',
  globalTeardown: './tests/support/jest-teardown.js',
  testTimeout: 90_000,
  maxWorkers: 3,
};
