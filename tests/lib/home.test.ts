import { homedir } from 'node:os';
import { afterEach, expect, test } from '@jest/globals';
import { lanesPath } from '../../src/lib/config/home.js';

const { env } = process;
afterEach(() => void (process.env = env));

test.each([
  ['', '/code/app'],
  ['/state/.ralph', '/code/app'],
  ['/state/.ralph', homedir()],
])('with RALPH_HOME=%s, lanes lie under no dot folder and outside the repository (%#)', (RALPH_HOME, repository) => {
  process.env = { ...env, RALPH_HOME };
  const path = lanesPath('/runs/one', repository);
  expect([path.includes('/.'), path.startsWith(`${repository}/`)]).toEqual([false, false]);
});
