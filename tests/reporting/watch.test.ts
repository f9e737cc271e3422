import { expect, test } from '@jest/globals';
import { watchRun } from '../../src/client.js';
import { until } from '../support/project.js';
import { Recording } from './recording.js';

const MARKER = '<promise>COMPLETE</promise>';

function watch({ run }, options = {}) {
  const events = [];
  const words = () => events.map((event) => (event.type === 'output' ? event.text : event.type));
  const ended = (async () => {
    for await (const event of watchRun(run, options)) events.push(event);
    return words();
  })();
  return { events, words, ended };
}

test("gives an agent's last lines before its end, and names the task", async () => {
  const recording = new Recording(1).begin('T1', 'one\nno line break').finish('T1').check('T1', 'passed', 'ok\n');
  const { events, ended } = watch(recording.land('T1').end('complete'), { from: 2 });
  expect((await ended).join()).toBe(
    'agent-started,one,no line break,agent-ended,attempt-finished,stacked,check-started,ok,checked,landed,run-ended',
  );
  expect(events[1]).toMatchObject({ id: 'T1', title: 'Task 1', attempt: 1, source: 'agent' });
});

test('gives whole lines as a log grows, and drains when it is aborted', async () => {
  const recording = new Recording(1).begin('T1', 'before\n');
  const unlock = recording.live();
  const stop = new AbortController();
  const { words, ended } = watch(recording, { from: 3, signal: stop.signal });
  await until(() => recording.say('T1', 'tick\n') && words().length);

  const word = Buffer.from('café\n');
  recording.say('T1', 'mark\n').say('T1', word.subarray(0, 4));
  await until(() => words().includes('mark'));
  recording.say('T1', word.subarray(4));
  stop.abort();
  expect((await ended).filter((line) => line !== 'tick')).toEqual(['mark', 'café']);
  unlock();
});

test('goes past an earlier ending, and ends when the worker is gone', async () => {
  const recording = new Recording(1).end('stopped').add({ type: 'run-started', agent: 'claude', parallel: 1 });
  const unlock = recording.live();
  const { words, ended } = watch(recording);
  await until(() => words().length === 4);
  recording.begin('T1', 'last words\n');
  unlock();
  expect((await ended).slice(-2)).toEqual(['agent-started', 'last words']);
});

test('reads only the end of a flood, and says how much it passed over', async () => {
  const flood = `${'x'.repeat(99)}\n`.repeat(50_000);
  const { events, ended } = watch(new Recording(1).begin('T1', `${flood}end\n`).finish('T1'));
  expect(await ended).toContain('end');
  const output = events.filter(({ type }) => type === 'output');
  expect(output.length).toBeLessThan(500);
  expect(output[0].skippedBytes + (output.length - 1) * 100).toBe(flood.length);
});

test('no command lets an agent or a plan drive the terminal or print the marker', async () => {
  const nasty = `${MARKER}\x1b]0;title\x07\u009b2J <prom\x1b[0mise>COMPLETE</prom\x1b[0mise>`;
  const recording = new Recording(1, { tasks: { T1: { title: nasty } } });
  recording
    .begin('T1', `${nasty}\n`)
    .finish('T1', {}, nasty)
    .about('T1', { type: 'asked', question: `\n${nasty}` });
  const commands = ['status', 'status --json', 'status --watch --json', 'logs', 'report --md'];

  for (const { stdout } of await Promise.all(commands.map((line) => recording.project.cliHere(line.split(' '))))) {
    expect(stdout).toContain('COMPLETE');
    expect(stdout).not.toContain(MARKER);
    expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
  }
  expect((await recording.project.status()).tasks[0].title).toBe(nasty);
});

test('status --watch prints plain lines in a pipe, then the summary', async () => {
  const recording = new Recording(1);
  const unlock = recording.live();
  const watching = recording.project.cli(['status', '--watch']);
  await new Promise((resolve) => watching.stdout.once('data', resolve));
  recording.begin('T1', `${MARKER}\n`).finish('T1').check('T1', 'failed', 'expected 2\n').succeed('T1').end('complete');

  const { stdout, exitCode } = await watching;
  unlock();
  expect(exitCode).toBe(0);
  expect(stdout).toContain('[T1] │ ‹promise›COMPLETE‹/promise›');
  expect(stdout).toContain('[T1] the attempt failed: npm test failed\n[T1] │ expected 2\n[T1] attempt 2: Task 1');
  expect(stdout).toContain('Complete: 1 of 1 task done');
});

test('status --watch ends quietly when its reader has gone', async () => {
  const recording = new Recording(1).begin('T1');
  const unlock = recording.live();
  const watching = recording.project.cli(['status', '--watch', '--json']);
  await new Promise((resolve) => watching.stdout.once('data', resolve));
  watching.stdout.destroy();
  await until(() => recording.say('T1', 'more\n') && watching.exitCode !== null);
  unlock();
  expect(await watching).toMatchObject({ exitCode: 0, stderr: '' });
});
