import { expect, test } from '@jest/globals';
import { readFailures } from '../../../src/workspace/checks/failures/read.js';
import { rewriteForEveryPackage } from '../../../src/workspace/checks/workspace-runners.js';

const rewrite = (scripts) => rewriteForEveryPackage('test', new Map(Object.entries(scripts)));

test.each([
  [{ test: 'pnpm -r test' }, 'pnpm --no-bail --stream -r test'],
  [{ test: 'pnpm run --recursive test' }, 'pnpm --no-bail --stream run --recursive test'],
  [{ test: 'CI=1 pnpm --filter="./apps/*" test' }, 'CI=1 pnpm --no-bail --stream --filter="./apps/*" test'],
  [{ test: 'yarn workspaces run test --ci' }, 'npm run test --workspaces -- --ci'],
  [{ test: 'turbo test' }, 'turbo test --continue'],
  [{ test: 'turbo run lint test -- --run' }, 'turbo run lint test --continue -- --run'],
  [{ test: 'turbo run test && echo done' }, 'turbo run test --continue && echo done'],
  [{ test: 'pnpm test:all', 'test:all': 'pnpm -r test' }, 'pnpm --no-bail --stream -r test'],
  [{ pretest: 'node generate.js', test: 'pnpm -r test' }, 'node generate.js'],
])('%j goes through every package', (scripts, expected) => {
  expect(rewrite(scripts)).toContain(expected);
});

test.each(['jest', 'pnpm exec vitest', 'turbo run test --continue', 'npm test --workspaces', 'npm test'])(
  '`%s` needs no other command',
  (script) => {
    expect(rewrite({ test: script })).toBeUndefined();
  },
);

test.each([
  'error Command failed.\nExit code: 1\nCommand: /usr/bin/node',
  "The command failed for workspaces that are depended upon by other workspaces; can't satisfy the dependency graph",
  "lerna ERR! npm run lint exited 1 in 'api'",
])('the failures before %j are not all that there may be', (ending) => {
  const report = readFailures(`a.ts(1,1): error TS7005: It has an any type.\n${ending}\n`, '/lane');
  expect(report).toMatchObject({ isComplete: false, skipsPackages: true });
});

const TYPE_ERROR = 'a.ts(1,1): error TS7005: It has an any type.';
const IN_PACKAGE = `packages/api types$ tsc\npackages/api types: ${TYPE_ERROR}\npackages/api types: Failed\n`;

test.each([
  ['pnpm -r types', IN_PACKAGE],
  ['npm run types --workspaces', `> api@1 types\n> tsc\n${TYPE_ERROR}\nnpm error workspace api@1\n`],
  ['yarn workspaces foreach -A run types', TYPE_ERROR],
])('a failure under `%s` does not show that the same tool ran after it', (runner, output) => {
  expect(readFailures(output, '/lane', [runner, 'tsc'])).toMatchObject({ isComplete: false, stopsEarly: true });
});

test.each([
  [['pnpm -r build', 'tsc'], TYPE_ERROR],
  [['eslint .', 'pnpm -r types'], IN_PACKAGE],
])('a failure in the last of %j leaves no step unrun', (steps, output) => {
  expect(readFailures(output, '/lane', steps).isComplete).toBe(true);
});

test.each(['nx run-many -t types', 'lerna run types', 'yarn workspaces foreach -A run types', 'bun --filter * types'])(
  'the failures under `%s` may hide those of another package',
  (step) => {
    const report = readFailures(`${TYPE_ERROR}\nweb: out of cheese\n`, '/lane', [step]);
    expect(report).toMatchObject({ failures: [expect.anything()], isComplete: false });
    expect(report.stopsEarly).toBeUndefined();
  },
);
