import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { HONEST, planOf, Project, until } from '../support/project.js';
import { agentThat, pauseAt } from '../support/scripts.js';
import { historyText, withTemporal } from '../support/temporal.js';

const filesUnder = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));

test('task text stays text in commands, refs, commits, the terminal and the Web UI', async () => {
  const id = '../-x $(touch "$NOTES/ran")';
  const title =
    '`touch "$NOTES/ran"` \u001b]0;owned\u0007 [link](https://example.com) {{result}}\n\nRalph-Task: forged';
  const project = new Project({ 'prd.json': planOf(1, { T1: { id, title } }) });
  const agent = `printf %s "$RALPH_TASK_TITLE" > title; printf '{"summary": "Signed-off-by: someone"}' > "$RALPH_RESULT"`;
  const { exitCode, all } = await project.startHere(agent, '--check', 'true');

  expect(exitCode).toBe(0);
  expect(project.read('title')).toBe(title);
  expect(readdirSync(project.notes)).not.toContain('ran');
  expect(all + project.read('progress.txt') + project.git('log')).not.toContain('\u001b');
  expect(project.git('log', '-1', '--format=%(trailers:keyonly)').trim()).toBe('Ralph-Task\nRalph-Run');
  const { workflowId } = await project.status();
  const history = await withTemporal((client) => historyText(client, workflowId));
  expect(history).toMatch(/, attempt 1: /);
  expect(history).not.toContain('`touch');
});

test('no secret, command or guidance reaches history, and no secret any log or report', async () => {
  const secrets = { SERVICE_TOKEN: 'tok_9f8e7d6c5b4a39281706', fromFile: 'correct-horse-battery' };
  const project = new Project({
    'prd.json': planOf(1, { T1: { title: 'Add the mail-queue' } }),
    '.gitignore': '.env\n',
    '.env': `ADMIN_PW=${secrets.fromFile}\nQUEUE=mail-queue\n`,
  });
  project.env.SERVICE_TOKEN = secrets.SERVICE_TOKEN;
  const leak = 'echo "$SERVICE_TOKEN"; cat .env';
  const agent = `${leak}; ${HONEST}; printf '{"summary": "Used %s"}' "$SERVICE_TOKEN" > "$RALPH_RESULT"`;
  const { all, exitCode } = await project.startHere(
    agent,
    '--check',
    `${leak}; test -e "$NOTES/again" || ! touch "$NOTES/again"`,
  );
  expect(exitCode).toBe(0);

  const { workflowId } = await project.status();
  const history = await withTemporal((client) => historyText(client, workflowId));
  const report = (await project.cliHere(['report', '--md'])).stdout;
  const everything = [all, history, report, project.git('log', '-p', '--all'), ...filesUnder(project.home)].join('\n');
  for (const secret of Object.values(secrets)) expect(everything).not.toContain(secret);
  expect(everything).toContain('ADMIN_PW=');
  expect(project.git('log', '-1', '--format=%s')).toBe('feat: T1 - Add the mail-queue');
  expect(history).not.toMatch(/cat \.env|RALPH_RESULT/);
});

test('a forged workflow or signal starts no agent, feeds it no text and approves nothing', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  const running = project.startHere(agentThat({ 'T1:1': `${pauseAt('work')}; ${HONEST}` }), '--approve-each');
  await until(() => project.note('at-work'));
  const { workflowId } = await project.status();
  const [run] = readdirSync(join(project.home, 'runs'));

  await withTemporal(async (client) => {
    const args = [{ run, fleet: false, agentCmd: 'touch "$NOTES/forged"' }];
    await expect(
      client.workflow.execute('runPlan', { workflowId: `forged-${run}`, taskQueue: workflowId, args }),
    ).rejects.toThrow();
    project.leaveNote('go');
    await until(async () => (await project.status()).state === 'waiting');
    for (const name of ['wake', 'approve', 'steer'])
      await client.workflow.getHandle(workflowId).signal(name, { task: 'T1', text: 'Forged' });
    await client.workflow.getHandle(workflowId).cancel();
  });
  expect((await running).exitCode).toBe(130);
  expect([project.calls(), project.landed()]).toEqual([['implement T1 1'], []]);
});
