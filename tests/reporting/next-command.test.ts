import { classifyInterruption } from '../../src/activities/agent/backoff.js';
import { retryTask } from '../../src/client/steer.js';
import { reportOf } from '../../src/client/inspect.js';
import { statusOf } from '../../src/reporting/status.js';
import { getRecord } from '../../src/run/run-state.js';
import { runLoop, withEnvironment } from '../support/loop.js';
import { HONEST, planOf, Project } from '../support/project.js';
import { say } from '../support/scripts.js';
import { Recording } from './recording.js';

const COSTLY = `${HONEST}\n${say({ outcome: 'finished', summary: 'Done.', costUsd: 2, tokens: 2000 })}`;
const projectOf = (count: number): Project => new Project({ 'prd.json': JSON.stringify(planOf(count)) });

test.each([
  [{ budget: 1 }, '--budget USD'],
  [{ token_budget: 1000, max_iterations: 1 }, '--token-budget N --max-iterations N'],
])('the report of a run that %j has halted says to raise that', async (limits, flags) => {
  const project = projectOf(2);
  const { run, ending } = await runLoop(project, COSTLY, limits);
  expect(ending.message).toContain(`resume ${flags}`);
  const report = await withEnvironment(project, () => reportOf(run, 'markdown'));
  expect(report).toContain(`Next: \`ralph-temporal resume ${run.id} ${flags}\``);
});

test('a task that failed with the last iteration needs the limit raised too', async () => {
  const project = projectOf(1);
  const { run } = await runLoop(project, 'exit 1', { attempts: 1, max_iterations: 1 });
  await withEnvironment(project, () => retryTask(run, 'T1'));
  expect(statusOf(run).resume).toBe(`ralph-temporal resume ${run.id} --max-iterations N`);
});

test.each([
  [{ budget: 5 }, '--budget USD'],
  [{ token_budget: 5000 }, '--token-budget N'],
])('an agent that stops just short of %j needs that raised', (limits, flag) => {
  const recording = new Recording(1, { settings: limits });
  const { run } = recording;
  const { state } = run.journal;
  const result = { end: 'exited', report: { usage: {}, trouble: { kind: 'budget', message: 'Spent.' } } };
  const { settings } = run.readSettings();
  const events = classifyInterruption(state, settings, getRecord(state, 'T1'), 'claude', result as never)?.events ?? [];
  expect(events).toMatchObject([{ message: expect.stringContaining(`resume ${flag}\``) }]);
  recording.add(...events).end('halted');
  expect(statusOf(run).resume).toBe(`ralph-temporal resume ${run.id} ${flag}`);
});
