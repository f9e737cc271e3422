import { afterAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Shells } from '../../../src/workspace/git/shell-pool.js';

const shells = new Shells({ PATH: process.env.PATH, GONE: 'here' });
const run = (argv: string[], more = {}) => shells.run({ argv, cwd: '/', env: {}, ...more });
afterAll(() => shells.close());

test('arguments, variables and input arrive exactly as they are', async () => {
  const awkward = fc.string({
    unit: fc.oneof(fc.constantFrom(...'\'"`$\\%-;( \n\t0'), fc.string({ unit: 'grapheme', maxLength: 1 })),
  });
  const property = fc.asyncProperty(awkward, async (text) => {
    const script = 'printf "%s|%s|%s|" "$1" "$TEXT" "$GONE"; cat; printf .';
    const { stdout } = await run(['sh', '-c', script, 'sh', text], {
      env: { TEXT: text, GONE: undefined },
      input: `${text}\0${text}`,
    });
    expect(stdout).toBe(`${text}|${text}||${text}\0${text}.`);
  });
  await fc.assert(property, { seed: 3, numRuns: 150 });
});

test('a failure is an answer, and a kill of the command or its shell is none', async () => {
  expect(await run(['sh', '-c', 'echo no >&2; exit 128'])).toEqual({ exitCode: 128, stdout: '', stderr: 'no' });
  for (const victim of ['$$', '$PPID']) expect((await run(['sh', '-c', `kill -9 ${victim}`])).exitCode).toBeUndefined();
  expect((await run(['true'], { cwd: '/no/such/folder' })).exitCode).toBeUndefined();
  expect((await run(['head', '-c', '3000000', '/dev/zero'])).stdout).toHaveLength(3_000_000);
});
