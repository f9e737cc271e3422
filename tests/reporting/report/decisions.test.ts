// What the report tells of the things that a person decided.
import { expect, test } from '@jest/globals';
import { statusOf } from '../../../src/reporting/status.js';
import { reachVerdict } from '../../../src/reporting/verdict/verdict.js';
import { BranchRecording } from '../branch-recording.js';
import { Recording } from '../recording.js';
import { readTask, toText } from './read-page.js';

const textOf = async (recording) => toText(await readTask(recording, 'T1'));
const judge = ({ run }) => reachVerdict(run, statusOf(run));
const STUCK = { type: 'stuck', failure: { cause: 'stuck', message: 'No key.' } };

test('an attempt that could not go on is shown with the guidance for it, and not as a question', async () => {
  const recording = new Recording(1).begin('T1').finish('T1').about('T1', STUCK);
  recording.add({ type: 'steered', text: 'For all' }, { type: 'steered', task: 'T1', text: 'Use the stub' });
  expect(await textOf(recording)).toMatch(
    /Attempt 1 needs a person.*Why it stopped: No key\. Your answer: Use the stub/,
  );
});

test("a task that a person did says so, and the agent's attempt is not shown as landed", async () => {
  const recording = new Recording(1).begin('T1').finish('T1').about('T1', STUCK);
  recording.add({ type: 'done-by-hand', task: 'T1', commit: 'a'.repeat(40) });
  recording.about('T1', { type: 'landed', commit: 'b'.repeat(40), unchecked: false });
  expect(await textOf(recording)).toMatch(/Done by hand.*Attempt 1 needs a person/);
});

test('a task that was done again shows the reason', async () => {
  const recording = new BranchRecording(1).landFiles('T1', { a: 'red\n' });
  recording.add({ type: 'redo-requested', task: 'T1', reason: 'Make it blue' }).landFiles('T1', { a: 'blue\n' });
  expect(await textOf(recording)).toMatch(/You had it done again: Make it blue What landed/);
});

test('a proposal that `merge` left behind is still named', async () => {
  const recording = new BranchRecording(1).landFiles('T1', { a: 'a' });
  recording.add({ type: 'proposed', task: 'T1', proposal: { title: 'Add an index', description: '' } });
  recording.add({ type: 'merged', branch: 'main', commit: 'a'.repeat(40) }).end('complete');
  expect((await judge(recording)).cautions).toMatchObject([{ detail: 'Not added to the plan: Add an index' }]);
});

test('the branch is compared with the base that `--base` named', async () => {
  const recording = new BranchRecording(1).landFiles('T1', { a: 'a' });
  recording.project.git('branch', 'release');
  recording.add({ type: 'merged', branch: 'release', commit: 'a'.repeat(40) }).end('complete');
  expect(await judge(recording)).toMatchObject({ headline: 'Merged', standing: { base: 'release' } });
});

test('what needs the user is listed in the order of the plan', () => {
  const { run } = new Recording(2, { tasks: { T2: { manual: true } } }).fail('T1');
  expect(statusOf(run).needsPerson.map(({ task }) => task.id)).toEqual(['T1', 'T2']);
});

test('a task whose check was called off when the task under it failed is blocked', () => {
  const recording = new Recording(2, { tasks: { T2: { dependsOn: ['T1'] } } }).begin('T2').finish('T2');
  const commit = 'a'.repeat(40);
  recording.about('T2', { type: 'stacked', commit, parent: 'b'.repeat(40) });
  recording.about('T2', { type: 'check-started', commit, command: 'test', machine: 'here', lane: 1, log: 'log' });
  expect(statusOf(recording.fail('T1').run).tasks[1]).toMatchObject({ status: 'blocked', blockedBy: 'T1' });
});
