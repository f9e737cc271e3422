import { expect, test } from '@jest/globals';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';

const noting = (name: string, rest = 'true') => `\t@echo ${name} >> "$$NOTES/ran"; ${rest}\n`;

test('on a red base a red check runs twice, and a green linter once', async () => {
  const Makefile = `lint:\n${noting('lint')}test:\n${noting('test', 'false')}`;
  const project = new Project({ 'prd.json': planOf(1), Makefile });
  await runLoop(project, HONEST);
  expect(project.note('ran')).toBe('lint\ntest\ntest\n');
});

test('a named check whose program is not installed stops the run, and spends no attempt', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const { ending, status } = await runLoop(project, HONEST, { checks: ['no-such-runner test'] });
  expect(ending).toMatchObject({ kind: 'halted', message: expect.stringContaining('needs no-such-runner') });
  expect([status.tasks[0].failure, project.calls().length]).toEqual([undefined, 1]);
});

test('a named script that the first task is to write does not stop the run', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const { ending } = await runLoop(project, 'echo true > test.sh; chmod +x test.sh', { checks: ['./test.sh'] });
  expect(ending.kind).toBe('complete');
});

test("a check that fails once on the base is a flake, and not the lane's fault", async () => {
  const Makefile = `test:\n${noting('test', 'test $$(wc -l < "$$NOTES/ran") -gt 1')}`;
  const { said } = await runLoop(new Project({ 'prd.json': planOf(1), Makefile }), HONEST);
  expect(said).toMatch(/`make test` is flaky[^]*landed/);
});
