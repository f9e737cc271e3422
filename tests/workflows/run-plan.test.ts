import { describe, expect, test } from '@jest/globals';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { ENDED_SIGNAL } from '../../src/contract.js';
import { until } from '../support/project.js';
import { historyText, withTemporal } from '../support/temporal.js';
import { StubRun, untilCancelled, workFailure } from './stub-run.js';

const checkFailure = (outcome = 'failed') => workFailure('CheckFailed', { outcome, cause: 'A test failed.' });
const called = (run: StubRun, call: string) => until(() => run.calls.includes(call));
const callsOf = (run: StubRun, name: string) => run.calls.filter((call) => call.startsWith(name));
const details = async (run: StubRun) => (await run.handle.query('__temporal_workflow_metadata')).currentDetails;

/** Two tasks side by side, of which `a` enters the queue first. */
function twoLanes(): StubRun {
  const run = new StubRun(['a', 'b'], 2);
  run.before.implement = ({ task }) => task === 'b' && called(run, 'check base+a');
  return run;
}

describe('the queue', () => {
  test('with one lane, each landing brings the next schedule', async () => {
    const run = new StubRun(['a', 'b']);
    expect(await run.run()).toMatchObject({ kind: 'complete', done: 2 });
    expect(run.calls).toEqual([
      'syncAndPick',
      ...['implement a', 'commit a', 'check base+a', 'land base+a'],
      ...['implement b', 'commit b', 'check base+a+b', 'land base+a+b'],
      'finish',
    ]);
    expect(await run.describe()).toBe('COMPLETED complete');
  });

  test('a schedule that may have missed a command is made again', async () => {
    const run = new StubRun(['a']);
    run.before.land = () => run.wake();
    await run.run();
    expect(run.calls.slice(-2)).toEqual(['syncAndPick', 'finish']);
  });

  test('candidates are checked side by side, and land in order', async () => {
    const run = twoLanes();
    run.before.check = ({ task }) => task === 'a' && called(run, 'check base+a+b');
    await run.run();
    expect(callsOf(run, 'land')).toEqual(['land base+a', 'land base+a+b']);
  });

  test('when the head fails, the check behind it is cancelled and that task lands without it', async () => {
    const run = twoLanes();
    let reason;
    run.before.check = async ({ commit }) => {
      if (commit === 'base+a') throw await called(run, 'check base+a+b').then(() => checkFailure());
      if (commit === 'base+b') return until(() => reason);
      await untilCancelled().finally(() => (reason = Context.current().cancellationDetails));
    };
    await expect(run.run()).rejects.toThrow();
    expect(reason).toMatchObject({ cancelRequested: true });
    expect([run.tip, callsOf(run, 'reject')]).toEqual(['base+b', ['rejectCandidate a']]);
  });

  test('a check that failed beside others is run alone before the task is blamed', async () => {
    const run = new StubRun(['a']);
    run.before.check = ({ alone }) => alone || Promise.reject(checkFailure('failed-concurrently'));
    await run.run();
    expect(callsOf(run, 'check')).toEqual(['check base+a', 'check base+a alone']);
  });

  test('a candidate is made again when the tip has moved under it', async () => {
    const run = new StubRun(['a']);
    run.before.land = () => (run.tip = 'theirs');
    await run.run();
    expect(callsOf(run, 'check')).toEqual(['check base+a', 'check theirs+a']);
  });

  test("a hook's refusal sends the candidate back unchecked, under a label that says why", async () => {
    const run = new StubRun(['a']);
    run.before.commit = () =>
      Promise.reject(workFailure('CommitRefused', { outcome: 'refused', cause: 'A hook said no.' }));
    await expect(run.run()).rejects.toThrow();
    expect(run.calls.slice(2)).toEqual(['commit a', 'rejectCandidate a', 'finish']);
    expect(await withTemporal((client) => historyText(client, run.id))).toContain('a, attempt 1: A hook said no.');
  });
});

describe('a guessed order', () => {
  const unordered = (keys: string[]) => Object.assign(new StubRun(keys, 2), { orderQuestion: 'due' });

  test('is asked for beside the first task, and tasks that wait for their turn hold no lane', async () => {
    const run = unordered(['a', 'b', 'c', 'd']);
    run.before.askOrder = () => called(run, 'implement a');
    run.before.implement = ({ task }) => task === 'a' && until(() => run.finished.has('d'));
    await run.run();
    expect([run.tip, callsOf(run, 'askOrder')]).toEqual(['base+a+b+c+d', ['askOrder']]);
  });

  test('is not waited for by a run that is done, which ends the question before it sums up', async () => {
    const run = unordered(['a', 'b']);
    run.before.askOrder = () => untilCancelled().finally(() => run.calls.push('question ended'));
    run.before.implement = () => called(run, 'askOrder');
    await run.run();
    expect(run.calls.slice(-2)).toEqual(['question ended', 'finish']);
  });
});

describe('endings', () => {
  test('an incomplete run fails with its message and no stack trace, and keeps its tasks in the memo', async () => {
    const run = new StubRun(['a']);
    run.before.check = () => Promise.reject(checkFailure());
    const { cause } = await run.run().catch((error) => error);
    expect([cause.message, cause.stack]).toEqual(['Failed: a', '']);
    expect(await run.describe()).toBe('FAILED incomplete');
    expect((await run.handle.describe()).memo).toEqual({ tasks: ['a'] });
  });

  test('a cancelled run waits for its agent to end before it sums up', async () => {
    const run = new StubRun(['a']);
    run.before.implement = () => untilCancelled().finally(() => run.calls.push('agent ended'));
    const handle = await run.start();
    await called(run, 'implement a');
    await handle.cancel();
    await expect(handle.result()).rejects.toThrow();
    expect(run.calls.slice(-2)).toEqual(['agent ended', 'finish']);
    expect(await run.describe()).toBe('CANCELLED stopped');
  });

  test('a run that was ended elsewhere closes without waiting for any activity', async () => {
    const run = new StubRun(['a']);
    run.before.implement = untilCancelled;
    const handle = await run.start();
    await called(run, 'implement a');
    await handle.signal(ENDED_SIGNAL, { kind: 'halted', done: 0, total: 1, message: 'No space.', tasks: [] });
    await expect(handle.result()).rejects.toMatchObject({ cause: { message: 'No space.' } });
    expect([await run.describe(), run.calls.at(-1)]).toEqual(['FAILED halted', 'implement a']);
  });

  test('that signal is ignored when it carries no summary', async () => {
    const run = new StubRun(['a']);
    run.before.implement = () => run.handle.signal(ENDED_SIGNAL);
    expect(await run.run()).toMatchObject({ kind: 'complete', done: 1 });
  });

  test('a fault in summing up still leaves a state', async () => {
    const run = new StubRun([]);
    run.before.finish = () => Promise.reject(ApplicationFailure.nonRetryable('The disk is full.'));
    await expect(run.run()).rejects.toMatchObject({ cause: { message: 'The disk is full.' } });
    expect(await run.describe()).toBe('FAILED halted');
  });
});

test('the rehearsal runs beside the first agent', async () => {
  const run = new StubRun(['a']);
  run.before.rehearse = () => called(run, 'implement a').then(() => run.calls.push('rehearsed'));
  run.before.implement = () => called(run, 'rehearsed');
  expect(await run.run()).toMatchObject({ kind: 'complete' });
});

test('the task table says what it leaves out', async () => {
  const run = new StubRun(['a', 'b', 'c']);
  run.before.implement = untilCancelled;
  await run.start();
  await called(run, 'implement a');
  expect(await details(run)).toMatch(/\| Agent, attempt 1 \|\n\n2 more are not shown/);
  await run.handle.terminate();
});

async function startLongRun(fleet: boolean) {
  const run = new StubRun(['a', 'b']);
  const askedBy: string[] = [];
  const queues: string[] = [];
  const agent = { isDone: false };
  run.before.implement = async ({ task }) => {
    if (task !== 'a') return;
    askedBy.push(Context.current().info.workflowExecution!.runId);
    queues.push(Context.current().info.taskQueue.replace(/^.*?\//, ''));
    await until(() => agent.isDone);
  };
  const handle = await run.start({ fleet, maxHistoryEvents: 40 });
  await called(run, 'implement a');
  const first = (await handle.describe()).runId;
  await until(async () => {
    await run.wake();
    const { runId, historyLength } = await handle.describe();
    return runId !== first || historyLength > 80;
  });
  return { run, askedBy, queues, agent, first };
}

test('a long run continues as new while an agent works, and the next execution asks for that agent', async () => {
  const { run, askedBy, agent, first } = await startLongRun(false);
  expect(await run.describe(first)).toBe('CONTINUED_AS_NEW continued');
  await until(() => askedBy.some((runId) => runId !== first));
  agent.isDone = true;
  await run.handle.result();
  expect(run.tip).toBe('base+a+b');
});

test("in a fleet too, and the next execution asks through the queue of the agent's machine", async () => {
  const { run, queues, agent, first } = await startLongRun(true);
  expect(await run.describe(first)).toBe('CONTINUED_AS_NEW continued');
  await until(() => queues.length > 1);
  agent.isDone = true;
  await run.handle.result();
  expect([...queues.slice(0, 2), run.tip]).toEqual(['agents', 'machines/here', 'base+a+b']);
});

test('a fleet commits and lands on the machine that made the last schedule', async () => {
  const run = new StubRun(['a']);
  const queues: string[] = [];
  run.before.commit = run.before.land = () => queues.push(Context.current().info.taskQueue.replace(/^.*?\//, ''));
  await (await run.start({ fleet: true })).result();
  expect(queues).toEqual(['machines/here', 'machines/here']);
});

test('an agent whose machine does not answer is given up, and its task begins again elsewhere', async () => {
  const run = new StubRun(['a']);
  run.running.add('a');
  run.machine = 'gone';
  await (await run.start({ fleet: true, machineTimeoutMs: 200 })).result();
  expect(run.calls.filter((call) => call.endsWith(' a')).slice(0, 2)).toEqual(['giveUpAgent a', 'implement a']);
});
