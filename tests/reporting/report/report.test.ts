import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import MarkdownIt from 'markdown-it';
import { reportOf } from '../../../src/client.js';
import { markdownSummary } from '../../../src/reporting/report/markdown.js';
import { gatherReport } from '../../../src/reporting/report/report.js';
import { planOf } from '../../support/project.js';
import { BranchRecording, jestOutput } from '../branch-recording.js';
import { Recording } from '../recording.js';
import { recordLongRun } from './long-run.js';
import { readPage, toText } from './read-page.js';

const render = (markdown) => new MarkdownIt({ html: true }).render(markdown);

test('gives the verdict, the needs and the next command, then the tasks, and only then the pictures', async () => {
  const recording = new BranchRecording(3, { tasks: { T3: { dependsOn: ['T2'] } } });
  const { project, run } = recording;
  const doubts = [{ kind: 'tests', detail: 'Deleted a.test.js' }];
  recording
    .landFiles('T1', { 'a.txt': '1\n2\n3\n', 'progress.txt': 'entry\n' }, { doubts })
    .fail('T2')
    .end('incomplete');

  const { stdout: path } = await project.cliHere(['report']);
  expect(path).toBe(run.path('report.html'));
  expect(project.git('status', '--porcelain')).toBe('');
  const inOrder = [
    'Not ready to merge',
    '1 of 3 tasks done, 1 failed',
    '\\+3 −0 in 1 file',
    'ralph/sample is 1 commit ahead of main',
    'ralph-temporal retry T2',
    `ralph-temporal resume ${run.id}`,
    'Read with care.*changed test.*Deleted a.test.js',
    `Tasks.*${project.git('rev-parse', '--short=8', 'HEAD')}`,
  ].join('.*');
  expect(toText(readFileSync(path, 'utf8'))).toMatch(new RegExp(`${inOrder}.*Timeline lane 1.*Dependencies T2`));
  expect(toText(render(await reportOf(run, 'markdown')))).toMatch(new RegExp(inOrder));
});

test('text from a plan, an agent or a file stays text', async () => {
  const nasty = '"\'></pre></title><img src=x> | ![a](http://a.test) @all fixes #1\n```\n<script>x</script>';
  const recording = new BranchRecording(3, {
    tasks: { T1: { id: nasty, title: nasty }, T2: { dependsOn: ['T1'] } },
    manifest: { name: nasty, branch: 'a`<img>`' },
    files: { 'prd.json': planOf(3, { T1: { description: nasty, acceptanceCriteria: [nasty] } }), old: `${nasty}\n` },
  });
  const files = { '<img src=x>': nasty, old: `${nasty.replaceAll('x', 'y')}\n` };
  recording.landFiles(
    'T3',
    { ...files, 'package.json': { dependencies: { [nasty]: '1' } } },
    { report: { unverified: [nasty] } },
  );
  recording.begin('T1', nasty, 1, nasty).finish('T1', {}, nasty);
  recording.check('T1', 'failed', jestOutput({ '<img src=x>': nasty }));
  recording.fail('T1', { cause: 'agent', message: nasty }).end('halted', nasty);
  recording.add({ type: 'steered', text: nasty });

  const markdown = render(await reportOf(recording.run, 'markdown'));
  for (const page of [await reportOf(recording.run, 'html'), markdown]) {
    expect(page).toContain('img src=x');
    expect(page).not.toMatch(/<img|<script|href="http/);
  }
  expect(markdown.replace(/<pre>[^]*?<\/pre>/g, '')).not.toMatch(/@all|#1/);
  // Three cautions, two models and three tasks.
  expect(markdown.match(/<td>/g)).toHaveLength(3 * 3 + 2 * 5 + 3 * 7);
});

test("hides a secret of the project's .env, wherever it was written", async () => {
  const secret = 'hunter2_is_not_safe';
  const recording = new BranchRecording(1, { tasks: { T1: { title: `Rotate ${secret}` } } });
  recording.landFiles('T1', { 'a.js': `connect('${secret}')\n${'x'.repeat(390)} ${secret}\n` });
  recording.project.write({ '.env': `DB_PASSWORD=${secret}\n` });
  const page = await readPage(recording);
  expect(page).toMatch(/Rotate \[hidden\].*connect\('\[hidden\]'\)/);
  expect(page).not.toContain('hunter');
});

test('gives the tasks, attempts and cost of each model', async () => {
  const recording = new Recording(2);
  recording.begin('T1', '', 1, 'small').finish('T1', { costUsd: 0.1 }).check('T1', 'failed');
  recording.begin('T1', '', 1, 'large').finish('T1', { costUsd: 2 }).land('T1');
  recording.begin('T2', '', 1, 'small').finish('T2', { costUsd: 0.2 }).land('T2');
  expect(await readPage(recording)).toContain('Model Tasks Landed Attempts Cost small 2 1 2 $0.30 large 1 1 1 $2.00');
  expect(await reportOf(recording.run, 'markdown')).toContain('| small | 2 | 1 | 2 | $0.30 |');
});

test('a wait for an earlier task adds to the cost of a model, and not to its attempts', async () => {
  const recording = new Recording(2);
  const place = { tool: 'claude', model: 'small', machine: 'here', lane: 2, log: 'log', base: '', files: '' };
  const start = { step: 'implement', attempt: 1, wording: '', needs: [], builtOn: [], conflicts: [], ...place };
  const runAgent = (job: string) =>
    recording.add(
      { type: 'agent-started', task: 'T2', job, ...start },
      { type: 'agent-ended', task: 'T2', job, log: 'log', usage: { costUsd: 0.1 }, elapsedMs: 1 },
    );
  runAgent('1').add({ type: 'deferred', task: 'T2', job: '1', cause: 'needs', tasks: ['T1'], message: 'waits' });
  runAgent('2');
  expect(await reportOf(recording.run, 'markdown')).toContain('| small | 1 | 0 | 1 | $0.20 |');
});

test('100 tasks fit in 5 MB, each with a part of its diff, and their Markdown fits a pull request', async () => {
  const { run } = recordLongRun(100);
  const page = await reportOf(run, 'html');
  expect(Buffer.byteLength(page)).toBeLessThan(5_000_000);
  for (const task of [1, 50, 100]) expect(toText(page)).toContain(`<Row id="${task}" n={2} />`);
  const markdown = await reportOf(run, 'markdown');
  expect(markdown).toContain('| T100 |');
  expect(markdown.length).toBeLessThan(10_000);
});

test('a large plan keeps its graph and its summary within bounds', async () => {
  const tasks = Object.fromEntries(Array.from({ length: 999 }, (_, n) => [`T${n + 2}`, { dependsOn: [`T${n + 1}`] }]));
  const { run } = new Recording(1000, { tasks }).fail('T1');
  expect(await reportOf(run, 'html')).toContain('which leaves out 940');

  const summary = markdownSummary(await gatherReport(run, []), 5000);
  expect(summary.length).toBeLessThanOrEqual(5000);
  expect(summary).toMatch(/retry T1[^]*\| T50 \|[^]*\|\n\nThe rest did not fit/);
});

test('--output takes a file, and a bad one is a usage error', async () => {
  const { project } = new Recording(1);
  await project.cliHere(['report', '--md', '--output', 'out.md']);
  expect(project.read('out.md')).toMatch(/^# Sample: interrupted\n/);
  expect(await project.cliHere(['report', '--output', 'no/such/folder.html'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Cannot write the report'),
  });
});

test('clean keeps the report, with its diffs, and report still finds it', async () => {
  const { project, run } = new BranchRecording(1).landFiles('T1', { 'a.txt': 'the work\n' }).end('complete');
  const [, path] = /removed, and its report is kept as (.*)/.exec((await project.cliHere(['clean'])).stdout);
  expect(existsSync(run.path())).toBe(false);
  expect(toText(readFileSync(path, 'utf8'))).toMatch(/has been cleaned.*the work/);
  expect((await project.cliHere(['report', run.id])).stdout).toBe(path);
});
