import { approveTask } from '../../../src/client/steer.js';
import { resumeLoop, runLoop, withEnvironment } from '../../support/loop.js';
import { HONEST, Project } from '../../support/project.js';
import { say } from '../../support/scripts.js';
import { ask, commitOnMain, finishRun, parentsOf, PLAN } from './support.js';

const APPROVE = say({ outcome: 'finished', summary: 'Fine.', approves: true });
/** The reviewer keeps the diff that it is shown, and approves of anything. */
const withLaxReviewer = (mend: string): string =>
  `if test $RALPH_ROLE = implement; then ${mend}; else cp "$(dirname "$RALPH_RESULT")/work.diff" "$NOTES/diff"\n${APPROVE}\nfi`;

describe('an agent that mends a merge', () => {
  test.each([
    ['all of the changes', 'git reset -q --hard; git clean -qfd', { shared: 'main\n' }, 'shared'],
    ['all but the new files', 'git checkout -q HEAD -- .', { names: 'new\n', other: 'x' }, 'names'],
    ['a new file', 'echo both > shared; rm other', { shared: 'main\n', other: 'x' }, 'other'],
  ])('is refused if it discards %s of the base, whatever a reviewer says', async (_, mend, files, lost) => {
    const [project, run] = await finishRun(withLaxReviewer(mend));
    const main = commitOnMain(project, files);
    const { status } = await ask(project, run, 'merge');
    expect(status.tasks[1]?.failure?.message).toContain(`It discarded the changes of main in ${lost}.`);
    expect([status.state, project.git('rev-parse', 'main')]).toEqual(['incomplete', main]);
  });

  test('can get back what it discarded with the command that it is given', async () => {
    const restore = `$(grep -o 'git restore --source=[0-9a-f]*' "$NOTES/prompt") other`;
    const mend = `echo both > shared; if test $RALPH_ATTEMPT = 1; then rm other; else ${restore}; fi`;
    const [project, run] = await finishRun(mend, { attempts: 2 });
    commitOnMain(project, { shared: 'main\n', other: 'x' });
    expect((await ask(project, run, 'merge')).ending.kind).toBe('complete');
    expect(project.git('show', 'main:other')).toBe('x');
  });

  test('may discard a change if the user approves', async () => {
    const [project, run] = await finishRun('echo both > shared; rm -f other');
    commitOnMain(project, { shared: 'main\n', other: 'x' });
    await ask(project, run, 'merge');
    await withEnvironment(project, () => approveTask(run, 'merge'));
    expect([(await resumeLoop(project, run)).ending.kind, project.has('other')]).toEqual(['complete', false]);
  });

  test("is offered for approval if it keeps the run's side of all that the base changed", async () => {
    const [project, run] = await finishRun('echo run > shared');
    const main = commitOnMain(project, { shared: 'main\n' });
    const { status } = await ask(project, run, 'sync');
    expect(status.needsPerson[0]?.remedies.map(({ command }) => command)).toContainEqual(
      expect.stringContaining('approve sync'),
    );
    await withEnvironment(project, () => approveTask(run, 'sync'));
    expect((await resumeLoop(project, run)).ending.kind).toBe('complete');
    expect(parentsOf(project, 'HEAD')).toContain(main);
  });

  test('may rename a file of the base', async () => {
    const [project, run] = await finishRun('echo both > shared; mv 003.sql 004.sql');
    commitOnMain(project, { shared: 'main\n', '003.sql': 'create table a;\n' });
    expect((await ask(project, run, 'merge')).ending.kind).toBe('complete');
  });

  test.each([
    ['run', 'main', 'the changes of main'],
    ['main', 'run', "the run's changes"],
  ])('faces a reviewer, who sees what went, if it keeps only "%s" of a conflict', async (kept, lost, whose) => {
    const [project, run] = await finishRun(withLaxReviewer(`echo ${kept} > shared`));
    commitOnMain(project, { shared: 'main\n', other: 'x' });
    await ask(project, run, 'merge');
    expect(project.note('prompt')).toContain(`${whose} are gone from shared`);
    expect(project.note('diff')).toContain(`\n-${lost}\n`);
  });
});

describe('a task that merges a branch', () => {
  function projectWithSide(files: object = { side: 'x', shared: 'side\n' }): Project {
    const project = new Project({ 'prd.json': PLAN, shared: 'first\n' });
    project.git('switch', '-qc', 'side');
    project.commit('Side', { ...files });
    project.git('switch', '-q', 'main');
    return project;
  }

  test.each([
    ['none of its files', `git merge -q --no-edit -s ours side; ${HONEST}`],
    ['only some of its files', 'git merge -q side; git checkout -q main -- shared'],
  ])('is refused if it keeps %s', async (_, agent) => {
    const project = projectWithSide();
    const { status } = await runLoop(project, withLaxReviewer(agent), { attempts: 1 });
    expect(status.tasks).toMatchObject([
      { status: 'failed', failure: { message: expect.stringContaining('It discarded the changes of side') } },
    ]);
  });

  test('has one parent if a later attempt takes the whole merge back', async () => {
    const project = projectWithSide();
    const agent = `if test $RALPH_ATTEMPT = 1; then git merge -q side; else git reset -q --hard; git clean -qfd; ${HONEST}; fi`;
    expect((await runLoop(project, agent, { checks: ['! test -e side'] })).ending.kind).toBe('complete');
    expect(parentsOf(project, 'HEAD')).toHaveLength(1);
  });

  test('waits for a person if the branch changes a file that no agent may', async () => {
    const project = projectWithSide({ side: 'x', '.ralph.toml': 'attempts = 2\n' });
    const { status } = await runLoop(project, 'git merge -q side');
    expect(status.needsPerson).toMatchObject([{ kind: 'person', message: expect.stringContaining('.ralph.toml') }]);
    expect(project.calls()).toHaveLength(1);
  });
});

test('a merge is made anew when the branch is reset to before an earlier one', async () => {
  const [project, run] = await finishRun('exit 1', { protect: ['names'] });
  project.commit('Mine', { names: 'old\nmine\n' });
  const before = project.git('rev-parse', 'HEAD^');
  commitOnMain(project, { first: 'x' });
  await ask(project, run, 'sync');
  commitOnMain(project, { names: 'old\ntheirs\n' });
  await ask(project, run, 'sync');

  project.git('reset', '-q', '--hard', before);
  project.commit('Instead', { instead: 'x' });
  expect((await resumeLoop(project, run)).ending.kind).toBe('complete');
  expect([project.has('first'), project.read('names')]).toEqual([true, 'old\ntheirs\n']);
});
