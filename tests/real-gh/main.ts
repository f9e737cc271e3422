// Runs the tests that talk to the scripted GitHub with each real gh that is named, or else with the one on PATH.
import { resolve } from 'node:path';
import { execa } from 'execa';
import which from 'which';

const TESTS = ['tests/client/authoring/import-github.test.ts', 'tests/reporting/pull-request.test.ts'];

const named = process.argv.slice(2).map((path) => resolve(path));
for (const gh of named.length ? named : [await which('gh')]) {
  await execa(gh, ['--version'], { stdio: 'inherit' });
  const options = { env: { RALPH_TEST_GH: gh }, stdio: 'inherit', reject: false } as const;
  if ((await execa('npm', ['run', '-s', 'jest', '--', ...TESTS], options)).failed) process.exitCode = 1;
}
