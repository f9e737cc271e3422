import { readDescriptions } from '../../../src/reporting/report/descriptions.js';
import { listCautions } from '../../../src/reporting/verdict/cautions.js';
import { ask, commitOnMain, finishRun, PLAN } from '../../activities/merge/support.js';
import { withEnvironment } from '../../support/loop.js';

test.each([
  ['no plan', { other: 'x' }],
  ['the next plan', { 'prd.json': PLAN.replace('Task 1', 'Next').replace('It works', 'It is quick') }],
])('a merged run still has its descriptions, though its tip holds %s', async (_, files) => {
  const [project, run] = await finishRun();
  commitOnMain(project, files);
  expect((await ask(project, run, 'merge')).ending.kind).toBe('complete');
  const descriptions = await withEnvironment(project, () => readDescriptions(run));
  expect(descriptions.get('T1')?.criteria).toEqual(['It works']);
});

test("a package that the merge's agent added is a new dependency, and one of the base is not", async () => {
  const [project, run] = await finishRun('echo both > shared; echo "gem \'mine\'" >> Gemfile');
  commitOnMain(project, { shared: 'main\n', Gemfile: "gem 'theirs'\n" });
  const { status } = await ask(project, run, 'sync');
  const cautions = await withEnvironment(project, () => listCautions(run, status));
  expect(cautions.filter(({ label }) => label === 'new dependency')).toMatchObject([{ detail: 'mine in Gemfile' }]);
});
