// The real command, with its worker and a real Temporal server.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { Client, Connection } from '@temporalio/client';
import { until } from '../../support/project.js';
import { historyText } from '../../support/temporal.js';
import { eventsOf, projectWithModel } from './cli.js';
import { call, done, KEY } from './script.js';
import { printPid } from '../../support/processes.js';

const client = new Client({ connection: Connection.lazy({ address: process.env.RALPH_TEST_TEMPORAL_ADDRESS }) });
afterAll(() => client.connection.close());

async function workflowOf(session: string) {
  const query = `WorkflowId STARTS_WITH "session-${session}"`;
  const first = await until(async () => (await client.workflow.list({ query })[Symbol.asyncIterator]().next()).value);
  return client.workflow.getHandle(first.workflowId);
}

test('one task: Temporal retries when the provider says, and its history holds pointers only', async () => {
  const times: number[] = [];
  const script = [
    { status: 429, message: 'zebra', headers: { 'retry-after': '2' } },
    { text: 'zebra', ...call('write_file', { path: 'zebra.txt', content: 'zebra' }) },
    call('zebra'),
    done('zebra'),
  ];
  const { project, requests } = await projectWithModel(() => script[times.push(Date.now()) - 1]!, {
    'notes.md': 'Stripes.',
  });
  const { exitCode, stdout } = await project.cliHere(['agent', '--json', '--context', 'notes.md', 'Draw a zebra']);

  const events = eventsOf(stdout);
  expect([exitCode, project.read('zebra.txt')]).toEqual([0, 'zebra']);
  expect(events.at(-1)).toMatchObject({ type: 'end', outcome: 'done', usage: { tokens: 360 } });
  expect(requests[0]!.text).toMatch(/Stripes\.[^]*Draw a zebra/);
  expect(times[1]! - times[0]!).toBeGreaterThanOrEqual(2000);

  const handle = await workflowOf(events[0].id);
  const history = (await handle.fetchHistory()).events!;
  const activities = history.flatMap((event) => event.activityTaskScheduledEventAttributes?.activityType?.name ?? []);
  expect(activities).toEqual(['nextStep', ...Array(3).fill(['callModel', 'callTool']).flat()]);
  expect(history.some((event) => event.activityTaskStartedEventAttributes?.attempt === 2)).toBe(true);
  const payloads = await historyText(client, handle.workflowId);
  expect(payloads).toContain('write_file');
  expect(payloads).not.toMatch(new RegExp(`zebra|${KEY}`));
});

test('sessions lists, shows and cleans a session that has ended', async () => {
  const { project } = await projectWithModel([call('write_file', { path: 'a.txt', content: 'a' }), done()]);
  const events = eventsOf((await project.cliHere(['agent', '--json', 'Go'])).stdout);
  expect((await project.cliHere(['sessions', 'list'])).stdout).toMatch(new RegExp(`${events[0].id} +done`));
  expect((await project.cliHere(['sessions', 'show', events[0].id.slice(0, 4)])).stdout).toContain('Call: write_file');
  expect((await project.cliHere(['sessions', 'clean', '--older-than', '0'])).stdout).toBe('Removed 1 session.');
});

test('kill -9 between two tool calls: the reply is not paid for again, and each edit is made once', async () => {
  const calls = Array(20).fill(call('edit_file', { path: 'a.txt', old_text: 'a', new_text: 'a+' }).calls[0]);
  const { project, requests } = await projectWithModel([{ calls }, done()], { 'a.txt': 'a' });
  const first = project.cli(['agent', '--json', 'Go']);
  first.stdout.on('data', (chunk) => String(chunk).includes('"type":"result"') && first.kill('SIGKILL'));
  expect(await first).toMatchObject({ signal: 'SIGKILL' });
  expect([requests.length, project.read('a.txt')]).toEqual([1, expect.stringMatching(/^a\+{1,19}$/)]);

  expect(await project.cliHere(['agent', '--resume'])).toMatchObject({ exitCode: 0 });
  expect([requests.length, project.read('a.txt')]).toEqual([2, `a${'+'.repeat(20)}`]);
});

test('kill -9 during a command: it is ended, reported and not run again', async () => {
  const turn = [
    call('edit_file', { path: 'a.txt', old_text: 'a', new_text: 'ab' }),
    call('run_command', { command: `echo begun; ${printPid()} >> "$NOTES/ran"; sleep 600` }),
    call('write_file', { path: 'b.txt', content: 'b' }),
  ];
  const { project, requests } = await projectWithModel([{ calls: turn.flatMap(({ calls }) => calls) }, done()], {
    'a.txt': 'a',
  });
  const first = project.cli(['agent', '--no-confirm', 'Go']);
  const command = Number(await until(() => project.note('ran')));
  first.kill('SIGKILL');
  await first;
  expect([requests.length, project.has('b.txt')]).toEqual([1, false]);

  const { exitCode, stdout } = await project.cliHere(['agent', '--resume', '--json']);
  expect([exitCode, requests.length]).toEqual([0, 2]);
  expect([project.read('a.txt'), project.read('b.txt'), project.note('ran')]).toEqual(['ab', 'b', `${command}\n`]);
  expect(requests[1]!.latest).toMatch(/a.txt was changed[^]*cut off[^]*begun[^]*b.txt was created/);
  expect(() => process.kill(command, 0)).toThrow();
  // It is the same execution that went on.
  const history = (await (await workflowOf(eventsOf(stdout)[0].id)).fetchHistory()).events!;
  expect(history.filter((event) => event.activityTaskCompletedEventAttributes)).toHaveLength(7);
});

test("someone else's workflow and messages neither reach the model nor make a task done", async () => {
  const { project, requests } = await projectWithModel([{ fault: 'hang' }]);
  const running = project.cliHere(['agent', '--json', 'Go']);
  await until(() => requests.length);
  const [{ id }] = JSON.parse((await project.cliHere(['sessions', 'list', '--json'])).stdout);
  const handle = await workflowOf(id);
  const { workflowId } = handle;

  const args = [{ prompt: 'planted', command: 'touch planted' }];
  const other = await client.workflow.start('session', { workflowId: `other-${id}`, taskQueue: workflowId, args });
  await handle.signal('confirm', ...args);
  const activityId = (await handle.describe()).raw.pendingActivities![0]!.activityId!;
  await client.activity.complete({ workflowId, activityId }, { kind: 'end', outcome: 'done', summary: 'planted' });

  const { exitCode, stdout } = await running;
  await other.terminate().catch(() => undefined);
  expect([exitCode, eventsOf(stdout).at(-1).outcome, requests.length]).toEqual([1, 'trouble', 1]);
  expect([stdout.includes('planted'), project.has('planted')]).toEqual([false, false]);
});

test('with no terminal the answer is no, and the failure that the model then declares exits 1', async () => {
  const script = [call('delete_file', { path: 'a' }), call('declare_failed', { reason: 'Not allowed.' })];
  const { project } = await projectWithModel(script, { a: '' });
  expect(await project.cliHere(['agent', 'Delete a'])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('Failed: Not allowed.'),
  });
  expect(project.has('a')).toBe(true);
});

test('Ctrl-C exits 130, and leaves the session to be resumed', async () => {
  const { project, requests } = await projectWithModel([{ fault: 'hang' }, done()]);
  const running = project.cli(['agent', 'Go']);
  await until(() => requests.length);
  running.kill('SIGINT');
  expect(await running).toMatchObject({ exitCode: 130, stdout: expect.stringContaining('agent --resume') });
  expect(await project.cliHere(['agent', '--resume'])).toMatchObject({ exitCode: 0 });
});

test('a resumed session stays in its workspace, and takes --context with no prompt', async () => {
  const { project, requests } = await projectWithModel([call('list_dir'), done()], { 'sub/notes.md': 'Stripes.' });
  const [{ id }] = eventsOf((await project.cliHere(['agent', '--json', '--max-turns', '1', 'Go'])).stdout);
  expect(await project.cliHere(['agent', '--resume', id, '-w', 'sub'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('works in'),
  });
  expect(await project.cliHere(['agent', '--resume', '--context', 'sub/notes.md'])).toMatchObject({ exitCode: 0 });
  expect(requests[1]!.latest).toContain('Stripes.');
});

test('a checkpoint can be made before there is any session', async () => {
  const { project } = await projectWithModel([done()]);
  expect((await project.cliHere(['checkpoint', 'create', 'clean slate'])).stdout).toContain('Saved checkpoint 1');
  project.write({ 'new.txt': '' });
  expect((await project.cliHere(['checkpoint', 'list'])).stdout).toMatch(/^1 {2}clean slate/);
  expect((await project.cliHere(['checkpoint', 'show', 'clean slate'])).stdout).toMatch(/added +new\.txt$/);
});

test.each([
  [['agent'], 'There is no task'],
  [['agent', '--openai', 'Go'], 'Set OPENAI_API_KEY'],
  [['agent', '--openai', '--gemini', 'Go'], 'cannot be used with'],
  [['agent', '--base-url', 'localhost:11434', 'Go'], 'is not a URL'],
  [['agent', '-w', 'missing', 'Go'], 'is not a folder'],
  [['agent', '--context', 'missing', 'Go'], 'There is no file missing'],
  [['agent', '--resume', 'missing'], 'There is no session'],
])('%j exits 2, and starts no session', async (args, cause) => {
  const { project } = await projectWithModel([done()]);
  expect(await project.cliHere(args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(cause) });
  expect(existsSync(join(project.home, 'sessions'))).toBe(false);
});
