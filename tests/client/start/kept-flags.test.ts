import { expect, test } from '@jest/globals';
import { readSettingFlags } from '../../../src/cli/flags.js';
import { mergeFlags } from '../../../src/client/start/kept-flags.js';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';

const KEPT = { budget: '5', approve_each: true, checks: ['a'], tool: 'claude', model: 'large' };

test.each([
  ['no flag', {}, KEPT],
  ['another value', { budget: '9', check: ['b'] }, { ...KEPT, budget: '9', checks: ['b'] }],
  ['--unset', { unset: ['--approve-each', 'check', 'budget'] }, { tool: 'claude', model: 'large' }],
  ['another agent', { tool: 'codex' }, { ...KEPT, tool: 'codex', model: undefined }],
])("an open run's flags after %s", (_, given, expected) => {
  expect(mergeFlags(KEPT, readSettingFlags(given))).toEqual(expected);
});

test('--unset refuses a name that is no flag', () => {
  expect(() => readSettingFlags({ unset: ['bugdet'] })).toThrow('--unset bugdet');
});

test('a limit holds through a bare start, until it is dropped', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  await runLoop(project, HONEST, { max_iterations: 1 });
  expect(await project.cliHere(['start'])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('keeps its earlier flags, with --max-iterations 1'),
  });
  expect((await project.cliHere(['start', '--unset', 'max-iterations'])).exitCode).toBe(0);
});
