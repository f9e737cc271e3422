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

test("a check that fails once on the base is a flake, and not the lane's fault", async () => {
  const Makefile = `test:\n${noting('test', 'test $$(wc -l < "$$NOTES/ran") -gt 1')}`;
  const { said } = await runLoop(new Project({ 'prd.json': planOf(1), Makefile }), HONEST);
  expect(said).toMatch(/`make test` is flaky[^]*landed/);
});
