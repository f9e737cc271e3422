// Each kind of plan, from its first task to its last tick.
import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { globSync } from 'tinyglobby';
import { runLoop } from '../support/loop.js';
import { HONEST, planOf, Project } from '../support/project.js';
import { agentThat } from '../support/scripts.js';

const HEADINGS = '# Tags\n\n### Task 1: Store\n- [ ] a\n- [ ] b\n\n### Task 2: Show\n- [ ] c\n\n## Optional\n- [ ] d\n';

test("Task Master's current tag is found, and is ticked to the end although another comes into use", async () => {
  const fileWith = (status) => ({
    master: { tasks: [{ id: 1, title: 'Other', status: 'pending' }] },
    tags: { tasks: [1, 2].map((id) => ({ id, title: 'Do', status, subtasks: [{ id: 1, title: 'Step', status }] })) },
  });
  const path = '.taskmaster/tasks/tasks.json';
  const project = new Project({
    [path]: JSON.stringify(fileWith('pending')),
    '.taskmaster/state.json': { currentTag: 'tags' },
  });
  const { ending } = await runLoop(project, `${HONEST}; echo '{"currentTag": "master"}' > .taskmaster/state.json`);
  expect([ending.kind, project.landed(), project.git('branch', '--show-current')]).toEqual([
    'complete',
    ['1', '2'],
    'ralph/tags',
  ]);
  expect(project.read(path)).toBe(JSON.stringify(fileWith('done')));
});

test("each Backlog.md task is ticked in its own file and commit, and an agent's edits to the folder stay out", async () => {
  const task = (id, status) => `---\r\nid: task-${id}\r\ntitle: Do\r\nstatus: ${status}\r\n---\r\n`;
  const [first, second] = [1, 2].map((id) => `backlog/tasks/task-${id} - Do.md`);
  const project = new Project({ [first]: task(1, 'To Do') });
  project.write({ [second]: task(2, 'To Do') });
  const agent = `${HONEST}; cd backlog/tasks; sed s/task-2/task-3/ task-2* > 'task-3 - Mine.md'; rm task-2*`;
  expect((await runLoop(project, agent)).ending.kind).toBe('complete');
  expect(project.git('show', '--name-only', '--format=', 'HEAD~', '--', 'backlog/tasks').trim()).toBe(first);
  expect([project.landed(), project.read(first), project.read(second)]).toEqual([
    ['task-1', 'task-2'],
    task(1, 'Done'),
    task(2, 'Done'),
  ]);
});

test('a heading is one attempt and one commit, on a branch named after its OpenSpec change', async () => {
  const path = 'openspec/changes/add-tags/tasks.md';
  const project = new Project({ [path]: HEADINGS });
  expect((await runLoop(project, HONEST)).ending.kind).toBe('complete');
  expect([project.calls().length, project.git('branch', '--show-current')]).toEqual([2, 'ralph/add-tags']);
  expect(project.read(path)).toBe(HEADINGS.replace(/\[ \](?= [abc])/g, '[x]'));
});

test('a run whose manifest names no reading goes on with a task for each box', async () => {
  const project = new Project({ 'TASK.md': HEADINGS });
  await runLoop(project, 'exit 1', { max_iterations: 1 });
  const [path] = globSync('runs/*/run.json', { cwd: project.home, absolute: true });
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), reading: undefined }));
  expect((await runLoop(project, HONEST, { max_iterations: 9 })).ending.kind).toBe('complete');
  expect(project.landed()).toEqual(['1', '2', '3', '4']);
});

test('a plan that git ignores is ticked in place, where no agent can tick it', async () => {
  const project = new Project({ 'prd.json': planOf(2), '.gitignore': 'prd.json\nprogress.txt\n' });
  const { ending } = await runLoop(project, agentThat({ 'T1:1': `${HONEST}; sed -i.old s/false/true/ "$RALPH_PLAN"` }));
  expect(ending.kind).toBe('complete');
  expect(project.landed()).toEqual(['T1', 'T2']);
  expect(project.read('prd.json')).not.toContain('false');
  expect(project.read('progress.txt')).toContain('T2 - Task 2');
  expect(project.git('ls-files')).toBe('.gitignore\nT1.txt\nT2.txt');
});

test('a checklist stops at an item that makes no progress', async () => {
  const project = new Project({ 'TASK.md': '- [x] Old\n- [ ] Parent\n  - [ ] Child\n- [ ] Stuck\n- [ ] Never\n' });
  const { ending } = await runLoop(
    project,
    '[ "$RALPH_TASK_TITLE" = Stuck ] || date > "$RALPH_TASK_TITLE"',
    {},
    'TASK.md',
  );
  expect(ending.kind).toBe('incomplete');
  expect(project.read('TASK.md')).toBe('- [x] Old\n- [x] Parent\n  - [x] Child\n- [ ] Stuck\n- [ ] Never\n');
  expect(project.calls()).toHaveLength(4);
});

test('a spec folder goes on past a failed spec, and a spec that changes is open again', async () => {
  const specs = { 'specs/a.spec.md': 'Spec A', 'specs/b.spec.md': 'Spec B', 'specs/program.md': 'The program' };
  const project = new Project(specs);
  const agent = agentThat({ 'a:*': 'exit 1', 'b:*': 'cat "$RALPH_SPEC" > b.txt' });
  expect((await runLoop(project, agent, { attempts: 1 }, 'specs/')).ending.kind).toBe('incomplete');
  expect(project.note('prompt-implement-b-1')).toMatch(/The program[^]*b\.spec\.md/);
  expect(project.note('prompt-implement-b-1')).not.toMatch(/Spec [AB]|a\.spec/);

  project.write({ 'specs/b.spec.md': 'Spec B, revised' });
  await runLoop(project, agent, { attempts: 1 }, 'specs/');
  expect(project.landed()).toEqual(['b', 'b']);
  expect(project.read('b.txt')).toBe('Spec B, revised');
  expect(project.git('status', '--porcelain')).toBe('');
});

test('a plan with boxes that cannot be read is never called complete', async () => {
  const project = new Project({ 'TASK.md': '- [ ] First\n\n```\nnever closed\n\n- [ ] Lost\n' });
  expect((await runLoop(project, HONEST, {}, 'TASK.md')).ending).toMatchObject({
    kind: 'incomplete',
    message: expect.stringContaining('not read'),
  });
  expect(await project.startHere(HONEST, 'TASK.md')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('TASK.md:'),
  });
});
