import { expect, test } from '@jest/globals';
import { statusOf } from '../../../src/reporting/status.js';
import { listCautions } from '../../../src/reporting/verdict/cautions.js';
import { BranchRecording } from '../branch-recording.js';
import { Recording } from '../recording.js';

const cautionsOf = async ({ run }) =>
  (await listCautions(run, statusOf(run))).map(
    ({ label, detail, tasks }) => `${tasks.map(({ id }) => id)}|${label}|${detail}`,
  );

test('has the review flags and unverified criteria of the attempt that landed, and of no other', async () => {
  const recording = new Recording(1).begin('T1');
  recording.finish('T1', {}, '', { doubts: [{ kind: 'tests', detail: 'Given up later' }] }).check('T1', 'failed');
  const doubts = [
    { kind: 'tests', detail: 'Changed what is expected by tests in a.test.js' },
    { kind: 'checks', detail: 'Added `@ts-nocheck` to a.ts' },
    { kind: 'result', detail: 'the result is to be reviewed' },
  ];
  recording.begin('T1').finish('T1', {}, '', { doubts, report: { unverified: ['It looks right'] } });
  expect(await cautionsOf(recording.land('T1'))).toEqual([
    'T1|changed test|Changed what is expected by tests in a.test.js',
    'T1|changed check|Added `@ts-nocheck` to a.ts',
    'T1|not verified|The agent could not verify: It looks right',
  ]);
});

test('says a flake or a weaker check once, with all the tasks that it held for', async () => {
  const recording = new Recording(2);
  for (const key of ['T1', 'T2']) {
    recording
      .begin(key)
      .finish(key)
      .check(key, 'passed', '', undefined, { result: { flaky: true } });
    recording.about(key, { type: 'landed', commit: key, unchecked: true, weakerChecks: ['`lint` could not judge'] });
  }
  expect(await cautionsOf(recording)).toEqual([
    'T1,T2|unchecked|No check covered it.',
    'T1,T2|weaker check|`lint` could not judge',
    'T1,T2|flaky check|`npm test` failed, and then passed on the same commit.',
  ]);
});

test('has work that the user approved after it had failed', async () => {
  const recording = new Recording(1).fail('T1', { cause: 'review', message: 'It guts a test.' });
  recording.add({ type: 'approved', task: 'T1' }).land('T1');
  expect(await cautionsOf(recording)).toEqual(['T1|approved by you|Its attempt had failed: It guts a test.']);
});

test('has guidance only if no agent began after it', async () => {
  const recording = new Recording(2).begin('T1');
  recording.add({ type: 'steered', task: 'T1', text: 'Too late' }, { type: 'steered', text: 'In time' });
  recording.finish('T1').land('T1').succeed('T2').add({ type: 'steered', text: 'After the end' });
  expect(await cautionsOf(recording)).toEqual([
    'T1|unseen guidance|No agent has been given: Too late',
    '|unseen guidance|No agent has been given: After the end',
  ]);
});

test('has a dropped edit and a failed pull request, and no other notice', async () => {
  const ending = { kind: 'complete', done: 1, total: 1, message: '', trouble: 'The pull request failed.' };
  const recording = new Recording(1)
    .succeed('T1')
    .add(
      { type: 'notice', message: 'Setting up lanes.' },
      { type: 'notice', message: 'T1: the change to ci.yml is left out', droppedFrom: 'T1' },
      { type: 'run-ended', ending },
    );
  expect(await cautionsOf(recording)).toEqual([
    '|pull request|The pull request failed.',
    'T1|dropped edit|the change to ci.yml is left out',
  ]);
});

const MANIFESTS = {
  'Cargo.toml': [
    '[dependencies]\nold = "1"\n',
    '[dependencies]\nold = "2"\n[target.x.dev-dependencies]\nnew = { version = "1" }\n',
  ],
  Gemfile: ["gem 'old'\n", "gem 'old', '2'\n  gem \"new\"\n# gem 'not'\n"],
  'api/pyproject.toml': [
    '[project]\ndependencies = ["Old_One>=1"]\n',
    '[project]\ndependencies = ["old-one>=2"]\n[project.optional-dependencies]\ndev = ["new[extra]~=1"]\n',
  ],
  'go.mod': [
    'module m\n\ngo 1.22\n\nrequire old v1.0.0\n',
    'module m\n\nrequire (\n\told v1.1.0\n\tnew v1.0.0\n\tfar v1.0.0 // indirect\n)\n',
  ],
  'requirements-dev.txt': ['old==1\r\n', '-r base.txt\r\n# not\r\nold==2\r\nnew\r\n'],
  'web/package.json': [
    '{"dependencies":{"old":"1"}}',
    '\ufeff{"scripts":{"not":"x"},"devDependencies":{"old":"2","new":"1"}}',
  ],
};

test('has new dependencies, but no upgrade or move, and passes over a manifest that is not valid', async () => {
  const version = (at) => Object.fromEntries(Object.entries(MANIFESTS).map(([path, texts]) => [path, texts[at]]));
  const recording = new BranchRecording(3, { files: version(0) });
  recording.landFiles('T1', { a: 'a' }).landFiles('T2', version(1)).landFiles('T3', { 'fixture/package.json': '{' });
  expect(await cautionsOf(recording)).toEqual(Object.keys(MANIFESTS).map((path) => `T2|new dependency|new in ${path}`));
});
