import { expect, test } from '@jest/globals';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';
import { projectWithLint } from './support.js';

const FAILS_ONCE = '[ -e "$NOTES/failed" ] || { touch "$NOTES/failed"; exit 1; }';

test('a check that fails once costs no attempt, and is reported as flaky', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const { ending, said } = await runLoop(project, HONEST, { checks: [`[ ! -e T1.txt ] || ${FAILS_ONCE}`] });
  expect([ending.kind, project.calls().length]).toEqual(['complete', 1]);
  expect(said).toContain('is flaky');
});

test('a check that fails once on the base is not called red', async () => {
  const { ending, said } = await runLoop(projectWithLint(FAILS_ONCE), HONEST);
  expect(ending.kind).toBe('complete');
  expect(said).toContain('The check `make lint` is flaky');
  expect(said).not.toContain('Already failing');
});

test('what a failed check left behind does not help its second run', async () => {
  const project = new Project({ 'prd.json': planOf(1), '.gitignore': 'made\n' });
  await runLoop(project, HONEST, {
    checks: ['[ ! -e T1.txt ] || [ -e made ] || { touch made; exit 1; }'],
    attempts: 1,
  });
  expect(project.landed()).toEqual([]);
});

test('a check that hangs is ended', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const settings = { checks: ['[ ! -e T1.txt ] || sleep 500'], check_timeout: '0.5s', attempts: 1 };
  expect((await runLoop(project, HONEST, settings)).said).toContain('ran out of time');
  expect(project.landed()).toEqual([]);
});
