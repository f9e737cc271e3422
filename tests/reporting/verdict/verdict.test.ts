import { expect, test } from '@jest/globals';
import { statusOf } from '../../../src/reporting/status.js';
import { describeStanding } from '../../../src/reporting/verdict/standing.js';
import { reachVerdict } from '../../../src/reporting/verdict/verdict.js';
import { BranchRecording } from '../branch-recording.js';
import { Recording } from '../recording.js';

const judge = ({ run }) => reachVerdict(run, statusOf(run));
const completeRun = (options) => new BranchRecording(1, options).landFiles('T1', { 'a.txt': 'ours\n' }).end('complete');

test('a complete run on a base that has not moved is ready, and merged once the base holds it', async () => {
  const recording = completeRun();
  expect(await judge(recording)).toMatchObject({
    headline: 'Ready to merge',
    standing: { base: 'main', ahead: 1, behind: 0 },
    next: { command: expect.stringMatching(/^ralph-temporal merge run-\d+$/) },
  });
  recording.project.git('branch', '-f', 'main');
  const merged = await judge(recording);
  expect([merged.headline, merged.next]).toEqual(['Merged', undefined]);
});

test('a base that has moved has to come in first, even without a conflict', async () => {
  const { headline, standing, next } = await judge(completeRun().commitToMain({ 'b.txt': 'theirs\n' }));
  expect([headline, next.command]).toEqual([
    'Not ready to merge',
    expect.stringMatching(/^ralph-temporal sync run-\d+$/),
  ]);
  expect(describeStanding('it', standing)).toBe(
    'it is 1 commit ahead of main and 1 behind. They merge without a conflict.',
  );
});

test('names the files that conflict with the base', async () => {
  const { tone, standing } = await judge(completeRun().commitToMain({ 'a.txt': 'theirs\n' }));
  expect([tone, describeStanding('it', standing)]).toEqual(['bad', expect.stringContaining('They conflict in a.txt.')]);
});

test('commits that the branch gained after the run call for care', async () => {
  const recording = completeRun();
  recording.commit({ 'b.txt': 'by hand\n' });
  expect(await judge(recording)).toMatchObject({
    headline: 'Ready to merge, with care',
    cautions: [{ label: 'later commits' }],
    standing: { ahead: 2 },
  });
});

test('a branch that lags is judged by the tip of the run', async () => {
  const recording = completeRun();
  recording.project.git('reset', '-q', '--hard', 'main');
  expect((await judge(recording)).standing).toMatchObject({ ahead: 1, laterCommits: 0 });
});

test('a run that was started on its own branch is compared with main', async () => {
  expect((await judge(completeRun({ manifest: { forkedFrom: undefined } }))).standing.base).toBe('main');
});

test('a second run on a branch is compared with the base of the first, which `merge` would move', async () => {
  const { project, run } = completeRun({ manifest: { forkedFrom: 'dev' } });
  project.git('branch', 'dev', 'main');
  const second = new Recording(1, { project, manifest: { base: run.journal.state.tip } });
  expect((await judge(second)).standing.base).toBe('dev');
});

test.each([false, true])(
  'notes that both sides added to AGENTS.md are no conflict for `sync` (fleet: %s)',
  async (fleet) => {
    const recording = new BranchRecording(1, { files: { 'AGENTS.md': 'Old\n' }, manifest: { fleet } });
    recording.landFiles('T1', { 'AGENTS.md': 'Old\nOurs\n' }).commitToMain({ 'AGENTS.md': 'Old\nTheirs\n' });
    expect((await judge(recording.end('complete'))).standing).toMatchObject({ behind: 1, conflicts: [] });
  },
);

test('with no base branch there is no standing, and no merge is offered', async () => {
  const { headline, standing, next } = await judge(completeRun({ manifest: { forkedFrom: 'deleted' } }));
  expect([headline, standing, next]).toEqual(['Ready', undefined, undefined]);
});

test('after skip, the next command takes the task up again, unless resume has other work to do', async () => {
  const recording = new BranchRecording(2).fail('T1').end('incomplete').add({ type: 'skipped', task: 'T1' });
  const resume = `ralph-temporal resume ${recording.run.id}`;
  expect((await judge(recording)).next.command).toBe(resume);
  recording.landFiles('T2', { a: 'a' }).end('incomplete');
  expect((await judge(recording)).next.command).toBe(`ralph-temporal retry T1 && ${resume}`);
});

test('a run that is under way is not judged yet', async () => {
  const recording = new BranchRecording(1).begin('T1');
  const release = recording.live();
  const { headline, next } = await judge(recording);
  release();
  expect([headline, next.command]).toEqual(['Still under way', `ralph-temporal status ${recording.run.id} --watch`]);
});
