import { acceptProposals, markTaskDone, redoTask } from '../../src/client/decide.js';
import { retryTask, skipTask, steerRun } from '../../src/client/steer.js';
import { statusOf } from '../../src/reporting/status.js';
import { StoredRun } from '../../src/run/store.js';
import { resumeLoop, runLoop, withEnvironment } from '../support/loop.js';
import { HONEST, planOf, Project, until } from '../support/project.js';

const projectOf = (count: number, extras = {}): Project =>
  new Project({ 'prd.json': JSON.stringify(planOf(count, extras), null, 2) });
const say = (result: object): string => `echo '${JSON.stringify(result)}' > "$RALPH_RESULT"`;
const verbsOf = ({ remedies }: { remedies: { command: string }[] }): unknown[] =>
  remedies.map(({ command }) => command.split(' ')[1]);

describe('redo', () => {
  test('gives the agent the reason and the earlier commit, and lands a new commit', async () => {
    const project = projectOf(1);
    const { run } = await runLoop(project, HONEST);
    const first = project.git('rev-parse', 'HEAD');
    await withEnvironment(project, () => redoTask(run, 'T1', 'It should be blue'));
    expect(statusOf(run)).toMatchObject({ state: 'incomplete', done: 0, tasks: [{ status: 'pending' }] });

    const again = await runLoop(project, 'cat > "$NOTES/prompt"; echo blue > T1.txt', { checks: ['true'] });
    expect([again.run.id, again.ending.kind]).toEqual([run.id, 'complete']);
    expect(project.note('prompt')).toMatch(new RegExp(`${first}.*It should be blue`));
    expect([project.git('rev-parse', 'HEAD^'), project.read('T1.txt')]).toEqual([first, 'blue\n']);
    expect(project.git('log', '-1', '--format=%b')).toContain('Done again, because: It should be blue');
  });

  test('that fails leaves the earlier work, and `skip` takes it back', async () => {
    const project = projectOf(1);
    const settings = { checks: ['! test -e bad'], attempts: 1 };
    const { run } = await runLoop(project, HONEST, settings);
    const first = project.git('rev-parse', 'HEAD');
    await withEnvironment(project, () => redoTask(run, 'T1', 'Again'));
    const failed = await runLoop(project, 'touch bad', settings);
    expect(failed.status.needsPerson.map(verbsOf)).toEqual([['retry', 'steer', 'skip']]);

    await withEnvironment(project, () => skipTask(run, 'T1'));
    const { status } = await runLoop(project, 'touch bad', settings);
    expect(status).toMatchObject({ state: 'complete', tasks: [{ status: 'done', commit: first }] });
    expect(project.git('rev-parse', 'HEAD')).toBe(first);
  });
});

describe('a task that needs a person', () => {
  test('waits after one `blocked` answer, and goes on with guidance for it', async () => {
    const project = projectOf(2);
    const agent = `grep -q "Use the stub" && ${HONEST} || test $RALPH_TASK_ID = T2 && ${HONEST} || ${say({ outcome: 'blocked', summary: 'No phone.' })}`;
    const { run, status, said } = await runLoop(project, agent);
    expect(project.calls()).toHaveLength(1);
    expect(status.tasks).toMatchObject([{ status: 'waiting' }, { status: 'blocked', blockedBy: 'T1' }]);
    expect(status.needsPerson).toMatchObject([{ kind: 'person', message: 'The agent cannot go on. No phone.' }]);
    expect(said).not.toMatch(/fail|blocked/);

    await withEnvironment(project, async () => {
      await expect(steerRun(run, '...', 'T1')).rejects.toThrow('In place of "..."');
      await steerRun(run, 'For everyone');
      expect(statusOf(run).tasks[0]?.status).toBe('waiting');
      await steerRun(run, 'Use the stub', 'T1');
    });
    expect((await runLoop(project, agent)).ending.kind).toBe('complete');
  });

  test('is ticked by `done` only when the checks pass, and no agent is called', async () => {
    const project = projectOf(1, { T1: { manual: true } });
    const settings = { checks: ['! test -e bad'] };
    const { run, status } = await runLoop(project, HONEST, settings);
    expect(status.needsPerson.map(verbsOf)).toEqual([['done', 'retry', 'skip']]);
    const done = (): Promise<void> => withEnvironment(project, () => markTaskDone(run, 'T1'));

    project.write({ bad: '' });
    await expect(done()).rejects.toThrow('The checks would not see these uncommitted changes: bad.');
    project.commit('My work');
    await done();
    const refused = await runLoop(project, HONEST, settings);
    expect(refused.status.tasks).toMatchObject([{ status: 'waiting', failure: { cause: 'check' } }]);

    project.git('mv', 'bad', 'good');
    project.commit('Mend it');
    await done();
    const ticked = await runLoop(project, HONEST, settings);
    expect(ticked.status).toMatchObject({ state: 'complete', tasks: [{ byHand: true, attempts: 0 }] });
    expect(project.git('show', '--format=%b')).toMatch(/Done by hand[^]*\+ *"passes": true/);
    expect(project.calls()).toEqual([]);
  });

  test('is not ticked by `done` from another branch, where the checks would not see the work', async () => {
    const project = projectOf(1, { T1: { manual: true } });
    const { run } = await runLoop(project, HONEST, { allow_dirty: true });
    project.git('switch', '-q', 'main');
    project.commit('My work', { mine: 'x' });
    await expect(withEnvironment(project, () => markTaskDone(run, 'T1'))).rejects.toThrow(
      'The checks see only what is on ralph/sample',
    );
    expect(statusOf(run).tasks).toMatchObject([{ status: 'waiting' }]);
  });

  test('goes to an agent on `retry`, though it is manual', async () => {
    const project = projectOf(1, { T1: { manual: true } });
    const { run } = await runLoop(project, HONEST);
    await withEnvironment(project, () => retryTask(run, 'T1'));
    expect((await runLoop(project, HONEST)).ending.kind).toBe('complete');
  });
});

describe('work that an agent finds', () => {
  test('is shown, and `accept` adds it to the plan at once', async () => {
    const project = new Project({ 'plan.md': '- [ ] Add login\n' });
    const proposals = [{ title: 'Add logout', description: 'It is missing.' }];
    const agent = `${HONEST}; echo "- [ ] Stop the leak" >> plan.md; ${say({ outcome: 'finished', proposals })}`;
    const { run, status } = await runLoop(project, agent, {}, 'plan.md');
    expect(status.state).toBe('complete');
    expect(status.needsPerson.map(({ message }) => message)).toEqual(['Add logout\nIt is missing.', 'Stop the leak']);

    await withEnvironment(project, async () => {
      await expect(acceptProposals(run, 'P3')).rejects.toThrow('These are: P1, P2.');
      await acceptProposals(run, 'P2');
    });
    expect(project.read('plan.md')).toBe('- [x] Add login\n- [ ] Stop the leak\n');
    expect(project.git('status', '--short')).toBe('');
    const again = await runLoop(project, HONEST, {}, 'plan.md');
    expect(again.status).toMatchObject({
      run: run.id,
      state: 'complete',
      done: 2,
      needsPerson: [{ kind: 'proposal' }],
    });
  });

  test('is accepted unasked up to `accept_proposals`', async () => {
    const project = new Project({ 'plan.md': '- [ ] Begin\n' });
    const agent = `${HONEST}; echo "- [ ] After $RALPH_TASK_ID" >> plan.md`;
    const { status } = await runLoop(project, agent, { accept_proposals: 2 }, 'plan.md');
    expect(project.read('plan.md')).toBe('- [x] Begin\n- [x] After 1\n- [x] After 2\n');
    expect(status).toMatchObject({ state: 'complete', needsPerson: [{ message: 'After 3' }] });
  });
});

test('`steer` gives a failed task new attempts, with the guidance', async () => {
  const project = projectOf(1);
  const { run } = await runLoop(project, `grep -q "Go left" && ${HONEST}`, { attempts: 1 });
  await withEnvironment(project, () => steerRun(run, 'Go left', 'T1'));
  expect((await resumeLoop(project, run)).ending.kind).toBe('complete');
});

test('`steer --restart` begins the agent again from its files, with the guidance, and spends no attempt', async () => {
  const project = projectOf(1);
  const agent =
    'if grep -q "Go left"; then cp begun T1.txt; else echo half > begun; echo up > "$NOTES/up"; sleep 60; fi';
  const ended = runLoop(project, agent);
  await until(() => project.note('up'));
  expect(await steerRun(StoredRun.all()[0]!, 'Go left', undefined, { restart: true })).toEqual(['T1']);
  expect((await ended).status).toMatchObject({ state: 'complete', tasks: [{ attempts: 1 }] });
  expect(project.read('T1.txt')).toBe('half\n');
});
