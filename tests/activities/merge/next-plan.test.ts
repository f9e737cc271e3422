import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';
import { ask, commitOnMain, filesOn, finishRun, mergeWhileMainIsBusy, PLAN } from './support.js';

/** So like the run's own that git merges the two without a conflict. */
const LOOKALIKE = PLAN.replace('Task 1', 'Next');
const SHARES_A_TITLE = JSON.stringify(planOf(2), null, 1);

const readArchive = (project: Project): unknown =>
  JSON.parse(project.git('grep', '-h', '', 'main', '--', 'archive/*/prd.json')).userStories;

test.each([
  ['looks like the old one', LOOKALIKE],
  ['shares a title with the old one', SHARES_A_TITLE],
])('a next plan on the base that %s stays there', async (_, next) => {
  const [project, run] = await finishRun();
  commitOnMain(project, { 'prd.json': next });
  expect((await ask(project, run, 'merge')).ending.kind).toBe('complete');
  expect(project.read('prd.json')).toBe(next);
  expect(readArchive(project)).toMatchObject([{ title: 'Task 1', passes: true }]);
});

test('a next plan that was written after the archive stays on the base, with its progress', async () => {
  const [project, run] = await finishRun();
  await mergeWhileMainIsBusy(project, run);
  commitOnMain(project, { 'prd.json': LOOKALIKE, 'progress.txt': 'New notes\n' });
  expect((await ask(project, run, 'merge')).ending.kind).toBe('complete');
  expect([project.read('prd.json'), project.read('progress.txt')]).toEqual([LOOKALIKE, 'New notes\n']);
  expect(readArchive(project)).toMatchObject([{ title: 'Task 1', passes: true }]);
});

test('a spec that was added after the archive stays on the base, without the old ones', async () => {
  const project = new Project({ 'specs/1-old.spec.md': '# Old\n\nDo it.\n' });
  const { run } = await runLoop(project, HONEST, {}, 'specs');
  await mergeWhileMainIsBusy(project, run);
  commitOnMain(project, { 'specs/2-new.spec.md': '# New\n\nDo more.\n' });
  expect((await ask(project, run, 'merge')).ending.kind).toBe('complete');
  expect(filesOn(project, 'main').filter((path) => path.startsWith('specs/'))).toEqual(['specs/2-new.spec.md']);
});

test('an edit to the old plan after the archive does not bring that plan back, and is named', async () => {
  const [project, run] = await finishRun();
  await mergeWhileMainIsBusy(project, run);
  commitOnMain(project, { 'prd.json': PLAN.replace('It works', 'It is quick') });
  const { ending, said } = await ask(project, run, 'merge');
  expect([ending.kind, project.has('prd.json')]).toEqual(['complete', false]);
  expect(said).toContain('main has changed prd.json too');
});

test("new tasks in another tool's plan wait for a person if git cannot merge them", async () => {
  const path = '.taskmaster/tasks/tasks.json';
  const planWith = (...titles: string[]) => ({
    master: { tasks: titles.map((title, at) => ({ id: at + 1, title, status: 'pending' })) },
  });
  const project = new Project({ [path]: JSON.stringify(planWith('A')) });
  const { run } = await runLoop(project, HONEST, {}, `${project.root}/${path}`);
  const main = commitOnMain(project, { [path]: JSON.stringify(planWith('A', 'B')) });
  const { status } = await ask(project, run, 'merge');
  expect(status.needsPerson).toMatchObject([{ kind: 'person', message: expect.stringContaining(path) }]);
  expect(project.git('rev-parse', 'main')).toBe(main);
});

test("new tasks under the run's own tag wait for a person too", async () => {
  const path = '.taskmaster/tasks/tasks.json';
  const tagWith = (...titles: string[]) => ({
    tasks: titles.map((title, at) => ({ id: at + 1, title, status: 'pending' })),
  });
  const planWith = (...titles: string[]) => JSON.stringify({ master: tagWith('Other'), search: tagWith(...titles) });
  const project = new Project({ [path]: planWith('A'), '.gitignore': '.taskmaster/state.json\n' });
  project.write({ '.taskmaster/state.json': { currentTag: 'search' } });
  const { run } = await runLoop(project, HONEST, {}, `${project.root}/${path}`);
  const main = commitOnMain(project, { [path]: planWith('A', 'B') });
  const { status } = await ask(project, run, 'merge');
  expect(status.needsPerson).toMatchObject([{ kind: 'person', message: expect.stringContaining(path) }]);
  expect(project.git('rev-parse', 'main')).toBe(main);
});

test('the archive is not taken for lost work when an agent mends a later merge', async () => {
  const [project, run] = await finishRun('echo both > shared');
  await mergeWhileMainIsBusy(project, run);
  commitOnMain(project, { shared: 'main\n', 'prd.json': LOOKALIKE });
  expect((await ask(project, run, 'merge')).ending.kind).toBe('complete');
  expect([project.read('shared'), project.read('prd.json')]).toEqual(['both\n', LOOKALIKE]);
  expect(project.calls().filter((call) => call.startsWith('review'))).toEqual([]);
});
