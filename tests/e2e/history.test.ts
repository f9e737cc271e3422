// What the Web UI is given, by the real activities.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { defaultPayloadConverter } from '@temporalio/common';
import { RUN_WORKFLOW } from '../../src/contract.js';
import { writeFiles } from '../support/folders.js';
import { HONEST, planOf, Project, until } from '../support/project.js';
import { agentThat, CLAUDE_DONE, installClaude, isAlive, pauseAt } from '../support/scripts.js';
import { historyText, withTemporal } from '../support/temporal.js';

const runId = (project: Project) => readdirSync(join(project.home, 'runs'))[0];
const workflowId = (project: Project) => `ralph-${runId(project)}`;
const decode = (payloads) => payloads?.payloads?.[0] && defaultPayloadConverter.fromPayload(payloads.payloads[0]);
const describe = (project: Project, execution?: string) =>
  withTemporal((client) => client.workflow.getHandle(workflowId(project), execution).describe());

async function readState(project: Project, execution?: string): Promise<string> {
  const { status, typedSearchAttributes } = await describe(project, execution);
  return `${status.name} ${typedSearchAttributes.get({ name: 'RalphState', type: 'KEYWORD' })}`;
}

test('failed work is red with its cause, and good work gives its cost and files', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  const agent = agentThat({ 'T1:1': 'touch broken', 'T1:2': `rm broken; ${HONEST}`, 'T2:*': 'exit 3' });
  installClaude(project, `${agent}\n${CLAUDE_DONE}`);
  await project.cliHere(['start', '--attempts', '2', '--check', 'test ! -e broken']);

  const { events } = await withTemporal((client) => client.workflow.getHandle(workflowId(project)).fetchHistory());
  const failures = events!.flatMap((event) => event.activityTaskFailedEventAttributes?.failure ?? []);
  expect(
    failures.map((failure) => [failure.applicationFailureInfo?.type, failure.message, failure.stackTrace]),
  ).toEqual([
    ['CheckFailed', expect.stringContaining('“test ! -e broken” failed'), ''],
    ['AttemptFailed', expect.stringContaining('3'), ''],
    ['AttemptFailed', expect.stringContaining('3'), ''],
  ]);
  expect(events!.map((event) => decode(event.activityTaskCompletedEventAttributes?.result))).toContainEqual(
    expect.objectContaining({ outcome: 'finished', tokens: 120, costUsd: 0.25, filesChanged: ['T1.txt'] }),
  );
  expect(events!.at(-1)?.workflowExecutionFailedEventAttributes?.failure?.message).toMatch(
    /need a person:\nT2 \(Task 2\): failed\. .*3/,
  );
  expect(await readState(project)).toBe('FAILED incomplete');
});

test.each(['alive', 'dead'])('a run that is stopped with its worker %s is Cancelled', async (worker) => {
  const project = new Project({ 'prd.json': planOf(1) });
  const running = project.start(pauseAt('work'));
  await until(() => project.note('at-work'));
  if (worker === 'dead') running.kill('SIGKILL');
  await project.cliHere(['stop']);
  await running;
  expect(await readState(project)).toBe('CANCELLED stopped');
  expect((await describe(project)).memo).toEqual({ tasks: ['T1 (Task 1): pending'] });
});

test('a heartbeat shows progress', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const running = project.startHere(`echo Thinking; ${pauseAt('work')}; ${HONEST}`);
  await until(() => project.note('at-work'));
  const readHeartbeats = async () =>
    (await describe(project)).raw.pendingActivities!.map((each) => decode(each.heartbeatDetails));
  const heartbeat = await until(async () => (await readHeartbeats()).find((details) => details?.outputBytes));
  expect(heartbeat).toMatchObject({ task: 'T1', log: expect.stringContaining('implement') });
  project.leaveNote('go');
  await running;
});

test('a resumed execution links to the one before', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const running = project.startHere(`${pauseAt('work')}; ${HONEST}`);
  await until(() => project.note('at-work'));
  await project.cliHere(['stop']);
  await running;
  const first = await describe(project);
  project.leaveNote('go');
  await project.cliHere(['resume']);
  expect(await withTemporal((client) => historyText(client, workflowId(project)))).toContain(
    `/${first.runId}/timeline)`,
  );
});

test('an agent works on through continue-as-new, and is not started again', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  const agent = agentThat({ 'T1:1': `${pauseAt('work')}; ${HONEST}` });
  const killed = project.start(agent);
  await until(() => project.note('at-work'));
  killed.kill('SIGKILL');
  await killed;
  const id = workflowId(project);
  // More than an execution has at its first decision, with the rehearsal, or none would ever start a task.
  const args = [{ run: runId(project), fleet: false, searchable: true, maxHistoryEvents: 20 }];
  const options = { workflowId: id, taskQueue: id, args, workflowIdConflictPolicy: 'TERMINATE_EXISTING' } as const;
  const { firstExecutionRunId } = await withTemporal((client) => client.workflow.start(RUN_WORKFLOW, options));

  const running = project.startHere(agent);
  await until(async () => (await describe(project)).raw.pendingActivities?.some((each) => each.heartbeatDetails));
  await project.cliHere(['steer', 'Keep it small']);
  await until(async () => (await readState(project, firstExecutionRunId)) === 'CONTINUED_AS_NEW continued');
  project.leaveNote('go');
  expect((await running).exitCode).toBe(0);
  expect(project.calls()).toEqual(['implement T1 1', 'implement T2 1']);
});

test('a fault that lasts for seconds is waited out, and the user is told', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const failing = `echo 'Input/output error' >&2; exit 128`;
  writeFiles(join(project.notes, 'bin'), {
    git: `#!/bin/sh\ncase "$*" in *write-tree*) [ -e "$NOTES/mended" ] || { ${failing}; } ;; esac\nPATH=/usr/bin:/bin exec git "$@"\n`,
  });
  const running = project.startHere(HONEST);
  await until(() => project.note(`ralph-home/runs/${existingRun(project)}/journal.jsonl`).includes('tried again'));
  await sleep(2500);
  project.leaveNote('mended');
  expect(await running).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('Input/output error') });
  expect(project.calls()).toEqual(['implement T1 1']);
});

const existingRun = (project: Project) => project.calls().length && runId(project);

test('a stall that outlasts the heartbeat timeout does not restart a running check', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const check = `test -e T1.txt || exit 0; echo begun >> "$NOTES/checks"; ${pauseAt('check')}`;
  const running = project.start(HONEST, '--check', check);
  await until(() => project.note('at-check'));
  const readAttempt = async () => (await describe(project)).raw.pendingActivities?.[0];
  running.kill('SIGSTOP');
  await until(async () => (await readAttempt())?.attempt === 2).finally(() => running.kill('SIGCONT'));
  // The first try hears that it has timed out in the answer to a heartbeat.
  await sleep(2500);
  expect([project.note('checks'), isAlive(project.note('at-check'))]).toEqual(['begun\n', true]);
  project.leaveNote('go');
  expect((await running).exitCode).toBe(0);
});
