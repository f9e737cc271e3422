import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import MarkdownIt from 'markdown-it';
import { reportOf } from '../../src/client.js';
import { markdownSummary } from '../../src/reporting/report/markdown.js';
import { gatherReport } from '../../src/reporting/report/report.js';
import { Recording } from './recording.js';

const render = (markdown) => new MarkdownIt({ html: true }).render(markdown);

test('tells the outcome, the needs and each attempt, and leaves the checkout clean', async () => {
  const recording = new Recording(3, { tasks: { T3: { dependsOn: ['T2'] } } });
  const { project, run } = recording;
  project.commit('Work', { 'a.txt': '1\n2\n3\n', 'prd.json': 'tick\n', 'progress.txt': 'entry\n' });
  const commit = project.git('rev-parse', 'HEAD');
  recording.begin('T1').finish('T1', { costUsd: 0.5, tokens: 2000 }).check('T1', 'failed', 'expected 2\n');
  recording.begin('T1').finish('T1', { costUsd: 0.25, tokens: 1000 });
  const statement = { outcome: 'finished', summary: 'Added it.', learnings: [], patterns: [] };
  recording.about('T1', {
    type: 'attempt-finished',
    statement,
    doubts: [{ kind: 'tests', detail: 'Deleted a.test.js' }],
  });
  recording.land('T1', { commit, unchecked: true }).fail('T2').end('incomplete');

  const { stdout: path } = await project.cli(['report']);
  expect(path).toBe(run.path('report.html'));
  expect(project.git('status', '--porcelain')).toBe('');
  for (const report of [readFileSync(path, 'utf8'), (await project.cli(['report', '--md'])).stdout]) {
    for (const fact of [
      '1 of 3 tasks done (1 unchecked), 1 failed, 1 blocked',
      'ralph-temporal retry T2',
      commit.slice(0, 8),
      '+3 −0 in 1 file',
      '$0.75',
      '3.0k',
      'expected 2',
      'Added it.',
      'lane 1',
    ])
      expect(report).toContain(fact);
    expect(report).toMatch(/Read with care[^]*unchecked[^]*tests removed[^]*Deleted a\.test\.js[^]*Timeline/);
    expect(report).toMatch(/<polyline|n0 --> n1/);
  }
});

test('text from a plan or an agent stays text', async () => {
  const nasty = '"\'></pre></title><img src=x> | ![a](http://a.test) @all fixes #1\n```\n<script>x</script>';
  const tasks = { T1: { id: nasty, title: nasty }, T2: { dependsOn: ['T1'] } };
  const recording = new Recording(2, { tasks, manifest: { name: nasty } });
  recording.begin('T1', nasty).finish('T1', {}, nasty).check('T1', 'failed', nasty);
  recording.fail('T1', { cause: 'agent', message: nasty }).end('halted', nasty);

  const markdown = render(await reportOf(recording.run, 'markdown'));
  for (const page of [await reportOf(recording.run, 'html'), markdown]) {
    expect(page).toContain('img src=x');
    expect(page).not.toMatch(/<img|<script|href="http/);
  }
  expect(markdown.replace(/<pre>[^]*?<\/pre>/g, '')).not.toMatch(/@all|#1/);
  expect(markdown.match(/<td>/g)).toHaveLength(16);
});

test("hides a secret of the project's .env, wherever it was written", async () => {
  const secret = 'hunter2_is_not_safe';
  const { project } = new Recording(1, { tasks: { T1: { title: `Rotate ${secret}` } } });
  project.write({ '.env': `DB_PASSWORD=${secret}\n` });
  const { stdout } = await project.cli(['report', '--md']);
  expect(render(stdout)).toContain('Rotate [hidden]');
});

test('a large plan keeps its graph and its summary within bounds', async () => {
  const tasks = Object.fromEntries(Array.from({ length: 999 }, (_, n) => [`T${n + 2}`, { dependsOn: [`T${n + 1}`] }]));
  const { run } = new Recording(1000, { tasks }).fail('T1');
  expect(await reportOf(run, 'html')).toContain('which leaves out 940');

  const summary = markdownSummary(await gatherReport(run, []), 5000);
  expect(summary.length).toBeLessThanOrEqual(5000);
  expect(summary).toMatch(/retry T1[^]*\| T50 \|[^]*\|\n\nThe rest did not fit/);
});

test('draws no arrow that others imply', async () => {
  const tasks = { T2: { dependsOn: ['T1'] }, T3: { dependsOn: ['T2'] }, T4: { dependsOn: ['T1', 'T3'] } };
  const markdown = await reportOf(new Recording(4, { tasks }).run, 'markdown');
  expect(markdown.match(/n\d --> n\d/g)).toEqual(['n0 --> n1', 'n1 --> n2', 'n2 --> n3']);
});

test('--output takes a file, and a bad one is a usage error', async () => {
  const { project } = new Recording(1);
  await project.cli(['report', '--md', '--output', 'out.md']);
  expect(project.read('out.md')).toMatch(/^# Sample: interrupted\n/);
  expect(await project.cli(['report', '--output', 'no/such/folder.html'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Cannot write the report'),
  });
});
