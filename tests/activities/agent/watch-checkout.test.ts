import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { writeFiles } from '../../support/folders.js';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';

const UNCONFINED = { sandbox: { enabled: false } };
const tickAll = (plan: string) => `perl -pi -e s/false/true/ '${plan}'`;

test.each([
  ['an edit', 'prd.json', 'true'],
  ['a commit', 'HEAD', 'git commit -qam ticks'],
])("without a sandbox, %s that ticks the checkout's plan is reported and does not count", async (_, named, then) => {
  const project = new Project({ 'prd.json': planOf(2) });
  const agent = `${HONEST}; cd '${project.root}'; ${tickAll('prd.json')}; ${then}`;
  const { ending, said } = await runLoop(project, agent, UNCONFINED);

  expect(said).toContain(`Your checkout changed while an agent worked without a sandbox: ${named}`);
  expect([ending.kind, project.landed(), project.has('T2.txt')]).toEqual(['complete', ['T1', 'T2'], true]);
});

test('nor does a tick count in a plan outside the repository', async () => {
  const project = new Project({ 'README.md': '' });
  const plan = join(writeFiles(project.notes, { 'prd.json': planOf(2) }), 'prd.json');
  const { ending, said } = await runLoop(project, `${tickAll(plan)}; exit 1`, { ...UNCONFINED, attempts: 1 }, plan);

  expect(said).toContain('The plan gained ticks for T1, T2');
  expect([ending.kind === 'complete', project.note('prd.json').includes('true')]).toEqual([false, false]);
});

test("the loop's own landings are no change to report", async () => {
  const { ending, said } = await runLoop(new Project({ 'prd.json': planOf(2) }), HONEST, UNCONFINED);

  expect([ending.kind, /checkout changed|gained ticks/.test(said)]).toEqual(['complete', false]);
});
