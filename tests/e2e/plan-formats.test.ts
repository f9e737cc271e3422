import { readFileSync, writeFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { expect, test } from '@jest/globals';
import { HONEST, planOf, Project } from '../support/project.js';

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
  const { exitCode } = await project.start(`${HONEST}; echo '{"currentTag": "master"}' > .taskmaster/state.json`);
  expect([exitCode, project.landed(), project.git('branch', '--show-current')]).toEqual([0, ['1', '2'], 'ralph/tags']);
  expect(project.read(path)).toBe(JSON.stringify(fileWith('done')));
});

test("each Backlog.md task is ticked in its own file and commit, and an agent's edits to the folder stay out", async () => {
  const task = (id, status) => `---\r\nid: task-${id}\r\ntitle: Do\r\nstatus: ${status}\r\n---\r\n`;
  const [first, second] = [1, 2].map((id) => `backlog/tasks/task-${id} - Do.md`);
  const project = new Project({ [first]: task(1, 'To Do') });
  project.write({ [second]: task(2, 'To Do') });
  const agent = `${HONEST}; cd backlog/tasks; sed s/task-2/task-3/ task-2* > 'task-3 - Mine.md'; rm task-2*`;
  expect((await project.start(agent)).exitCode).toBe(0);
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
  expect((await project.start(HONEST)).exitCode).toBe(0);
  expect([project.calls().length, project.git('branch', '--show-current')]).toEqual([2, 'ralph/add-tags']);
  expect(project.read(path)).toBe(HEADINGS.replace(/\[ \](?= [abc])/g, '[x]'));
});

test('a run whose manifest names no reading goes on with a task for each box', async () => {
  const project = new Project({ 'TASK.md': HEADINGS });
  await project.start('exit 1', '--max-iterations', '1');
  const [path] = globSync('runs/*/run.json', { cwd: project.home, absolute: true });
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), reading: undefined }));
  expect((await project.start(HONEST, '--max-iterations', '9')).exitCode).toBe(0);
  expect(project.landed()).toEqual(['1', '2', '3', '4']);
});

test('--goal writes a plan and runs it, and the same command pays for no second plan', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  project.leaveNote('plan', JSON.stringify(planOf(2, { T2: { closes: ['#12'] } })));
  const agent = `if [ "$RALPH_ROLE" = plan ]; then cat "$NOTES/plan"; else ${HONEST}; fi`;
  const { stderr } = await project.start(agent, '--goal', 'Add "tags"', '--max-iterations', '1');
  expect(stderr).toMatch(/T2 {2}Task 2[^]*Wrote prd-2.json/);
  expect((await project.start(agent, '--goal', 'Add "tags"', '--max-iterations', '9')).exitCode).toBe(0);
  expect(project.calls().map((call) => call.split(' ')[0])).toEqual(['plan', 'implement', 'implement']);
  expect(project.git('log', '-1', '--format=%(trailers:key=Closes)').trim()).toBe('Closes: #12');
});
