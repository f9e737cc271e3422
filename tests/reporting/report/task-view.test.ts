import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { readDescriptions } from '../../../src/reporting/report/descriptions.js';
import { planOf } from '../../support/project.js';
import { BranchRecording, jestOutput } from '../branch-recording.js';
import { Recording } from '../recording.js';
import { readTask, toText } from './read-page.js';

const lines = (count) => Array.from({ length: count }, (_, line) => `line ${line + 1}\n`).join('');
const textOf = async (recording, key = 'T1') => toText(await readTask(recording, key));

test("shows the description and criteria at the run's tip, each once, beside the diff", async () => {
  const recording = new BranchRecording(1);
  const plan = planOf(1, { T1: { description: 'Sum the cart.', acceptanceCriteria: ['Tax is added', 'It rounds'] } });
  recording.landFiles('T1', { 'prd.json': plan, 'cart.js': 'sum()\n' });
  const text = await textOf(recording);
  expect(text).toMatch(/Description Sum the cart\. Criteria Tax is added It rounds From prd\.json:\d+ What landed/);
  expect(text).toMatch(/cart\.js \+1 −0 · new @@ -0,0 \+1 @@ 1 sum\(\)/);
});

test("shows the description of the run's own Task Master tag", async () => {
  const tagOf = (description) => ({ tasks: [{ id: 'T1', title: 'Task 1', description, status: 'pending' }] });
  const files = { 'prd.json': { master: tagOf('Of another tag.'), cart: tagOf('Sum the cart.') } };
  const recording = new BranchRecording(1, { files, manifest: { reading: { version: 2, tag: 'cart' } } });
  const descriptions = await readDescriptions(recording.run);
  expect([...descriptions.values()]).toMatchObject([{ text: expect.stringContaining('Sum the cart.') }]);
});

test('a failed attempt has its own diff, and the failing tests with their messages', async () => {
  const recording = new BranchRecording(1);
  recording.failFiles('T1', { 'cart.js': 'wrong()\n' }, jestOutput({ 'adds tax': 'Expected 12, received 10' }));
  recording.landFiles('T1', { 'cart.js': 'right()\n' });
  expect(await textOf(recording)).toMatch(
    /What landed.*right\(\).*Attempt 1 failed.*adds tax Expected 12, received 10 Its diff.*wrong\(\).*Attempt 2 landed/,
  );
});

test("a failing test's message has what was expected and what came, and not the stack or another's message", async () => {
  const message = (value) =>
    `expect(received).toBe(expected)\n\n    Expected: ${value}\n    Received: 0\n\n      at a.js:1:1`;
  const output = `  ✕ first\n  ✕ second\n${jestOutput({ first: message(1), second: message(2) })}`;
  const html = await readTask(new Recording(1).begin('T1').finish('T1').check('T1', 'failed', output), 'T1');
  expect(html.match(/<div class="failure.*?<\/div>/gs).map(toText)).toEqual([
    ' tests/cart.test.js › first expect(received).toBe(expected) Expected: 1 Received: 0 ',
    ' tests/cart.test.js › second expect(received).toBe(expected) Expected: 2 Received: 0 ',
  ]);
});

test("the message of a test that Node's runner ran is whole too", async () => {
  const source = "require('node:test')('adds', () => require('node:assert').strictEqual('found', 'wanted'));";
  const recording = new BranchRecording(1, { files: { 'a.test.cjs': source } });
  const options = { cwd: recording.project.root, reject: false };
  const { stdout } = await execa('node', ['--test', '--test-reporter=tap'], options);
  const html = await readTask(recording.begin('T1').finish('T1').check('T1', 'failed', stdout), 'T1');
  expect(toText(/<div class="failure.*?<\/div>/s.exec(html)[0])).toMatch(/adds Expected .* \+ 'found' - 'wanted' $/);
});

test('a test that was red before the run is not listed among the failures of an attempt', async () => {
  const output = jestOutput({ 'is old': 'Broken for ages', 'is new': 'Just broken' });
  const recording = new BranchRecording(1).failFiles('T1', { a: 'a' }, output, ['tests/cart.test.js › is new']);
  const failures = (await readTask(recording, 'T1')).match(/<div class="failure.*?<\/div>/gs).map(toText);
  expect(failures).toEqual([' tests/cart.test.js › is new Just broken ']);
});

test("a task that changed nothing does not get another's diff", async () => {
  const recording = new BranchRecording(3).landFiles('T1', { big: lines(300) });
  const tip = recording.project.git('rev-parse', 'HEAD');
  recording.begin('T2').finish('T2', {}, 'Nothing to do.', { commit: tip, base: tip });
  recording.landFiles('T3', { 'progress.txt': 'entry\n' });
  expect(await textOf(recording, 'T1')).toContain('+300 −0');
  for (const key of ['T2', 'T3']) expect(await textOf(recording, key)).toMatch(/^(?!.*300).* none /);
});

test('large and generated files are folded, and each cut says how to see the rest', async () => {
  const recording = new BranchRecording(1, { files: { '.gitattributes': 'api.ts linguist-generated\n' } });
  recording.landFiles('T1', {
    'a b.txt': lines(1200),
    'api.ts': lines(5),
    'small.js': lines(5),
    'yarn.lock': lines(100),
  });
  const html = await readTask(recording, 'T1');
  expect(Array.from(html.matchAll(/class="file" open><summary><code>(.*?)</g), ([, path]) => path)).toEqual([
    'small.js',
  ]);
  expect(toText(html)).toContain('71 more lines not shown');
  const [, command] = /line 999 201 more lines not shown\. See all with (git show \w+ -- '.*?')/.exec(toText(html));
  const [, commit, path] = /show (\w+) -- '(.*)'/.exec(command);
  expect(recording.project.git('show', commit, '--', path)).toContain('line 1200');
});

test('names renamed, deleted and binary files, and shows no file of secrets', async () => {
  const recording = new BranchRecording(1, { files: { 'old.txt': lines(20), gone: 'x\n' } });
  recording.project.git('mv', 'old.txt', 'né w.txt');
  recording.project.git('rm', '-q', 'gone');
  recording.landFiles('T1', { 'logo.png': '\0\0\0', 'prod.env': 'PASSWORD=swordfish\n' });
  const text = await textOf(recording);
  for (const fact of ['né w.txt +0 −0 · was old.txt', 'gone +0 −1 · deleted', 'logo.png +0 −0 · new · binary'])
    expect(text).toContain(fact);
  expect(text).toContain('prod.env +1 −0 · new · may hold secrets');
  expect(text).not.toContain('swordfish');
});

test("a file's content cannot pass for another file, or hide from the reader", async () => {
  const content = 'a\rdiff --git a/x b/x\ncommit 1\n++ b/y\nif (admin\u202e) {}\n';
  const html = await readTask(new BranchRecording(1).landFiles('T1', { a: content }), 'T1');
  expect(html.match(/class="file"/g)).toHaveLength(1);
  expect(toText(html)).toContain('1 a‹U+000D›diff --git a/x b/x 2 commit 1 3 ++ b/y 4 if (admin‹U+202E›) {}');
});

test('a log that is cut says so, with the command for the rest', async () => {
  const recording = new Recording(1).begin('T1', lines(100)).finish('T1');
  expect(await textOf(recording)).toContain('only the end. See all with ralph-temporal logs T1 --attempt 1 line 93');
});

test('a question is shown with its answer', async () => {
  const recording = new Recording(2);
  for (const key of ['T1', 'T2'])
    recording.begin(key).finish(key).about(key, { type: 'asked', question: 'Which one?' });
  recording.add({ type: 'steered', task: 'T1', text: 'The blue one' });
  recording.begin('T1').add({ type: 'steered', task: 'T1', text: 'And hurry' });
  expect(await textOf(recording, 'T1')).toMatch(/Question: Which one\? Your answer: The blue one (?!And)/);
  expect(await textOf(recording, 'T2')).toContain('Question: Which one? Your answer: None was given.');
});

test('a failure on work that had not landed names that work, and is not called failed', async () => {
  const recording = new Recording(2).begin('T1').finish('T1', {}, 'Did it.', { commit: 'a'.repeat(40) });
  const failure = { cause: 'agent', message: 'It does not build.' };
  recording.begin('T2').finish('T2');
  recording.about('T2', { type: 'attempt-failed', failure, charged: false, final: false, awaits: ['a'.repeat(40)] });
  expect(await textOf(recording, 'T2')).toMatch(
    /Attempt 1 not counted.*Failed on the work of T1, which had not landed/,
  );
});
