// The loop's own cost, with an instant agent and a trivial check.
import { execa } from 'execa';
import { tempFolder, writeFiles } from '../tests/support/folders.js';
import { HONEST, planOf, Project } from '../tests/support/project.js';
import { withTemporal } from '../tests/support/temporal.js';
import { atMost, median, peakMemory, succeed, timesOf } from './measure.js';
import type { Row } from './row.js';

async function instantTasks(count: number): Promise<{ msPerTask: number; megabytes: number; longestHistory: number }> {
  const project = new Project({ 'prd.json': planOf(count) });
  const megabytes = await peakMemory(project.start(HONEST, '--check', 'true'));
  const [first = 0] = timesOf(project, 'agent-started');
  const { workflowId } = (await project.status()) as { workflowId: string };
  const longestHistory = await withTemporal(async (client) => {
    let longest = 0;
    for await (const { runId } of client.workflow.list({ query: `WorkflowId = '${workflowId}'` })) {
      longest = Math.max(longest, (await client.workflow.getHandle(workflowId, runId).describe()).historyLength);
    }
    return longest;
  });
  return { msPerTask: (Math.max(...timesOf(project, 'published')) - first) / count, megabytes, longestHistory };
}

export async function benchOverhead(): Promise<Row[]> {
  return [atMost("The loop's own time per task, 20 tasks", (await instantTasks(20)).msPerTask, 300, ' ms')];
}

export async function benchScale(): Promise<Row[]> {
  const few = await instantTasks(100);
  const many = await instantTasks(1000);
  return [
    atMost('Own time per task, 100 tasks', few.msPerTask, 300, ' ms'),
    atMost('Own time per task, 1,000 tasks', many.msPerTask, 300, ' ms'),
    atMost('1,000 tasks against 100', many.msPerTask / few.msPerTask, 1.2, 'x', 2),
    atMost("The worker's peak memory, 1,000 tasks", many.megabytes, 400, ' MB'),
    atMost('The longest history, 1,000 tasks', many.longestHistory, 10_000, ' events'),
  ];
}

export async function benchLargeRepository(): Promise<Row[]> {
  const packages = writeFiles(tempFolder(), { 'package/package.json': { name: 'large', version: '1.0.0' } });
  for (let file = 0; file < 20_000; file++)
    writeFiles(packages, { [`package/p${file % 1000}/${file}.js`]: Buffer.alloc(25_000, `// ${file}\n`) });
  await execa('tar', ['cf', 'large.tar', 'package'], { cwd: packages });
  const manifest = { name: 'app', dependencies: { large: `file:${packages}/large.tar` } };
  const project = new Project(
    { 'prd.json': planOf(6), '.gitignore': 'node_modules\n', 'package.json': manifest },
    { commit: false },
  );
  for (let file = 0; file < 50_000; file++)
    project.write({ [`src/${file % 500}/${file}.js`]: `export const value = ${file};\n` });
  project.commit('Begin');
  await execa('sync');

  const begun = Date.now();
  // The check leaves what real ones do: build output, and a cache among the packages.
  const check = 'test ! -e dist && mkdir dist node_modules/.cache';
  await succeed(project.start(`test -e node_modules/large/p1/1.js && ${HONEST}`, '--check', check));
  const stacked = timesOf(project, 'stacked');
  const cleaning = timesOf(project, 'check-started').map((at, task) => at - (stacked[task] ?? NaN));
  const starts = timesOf(project, 'agent-started');
  const gaps = (from: number[]): number[] => starts.slice(1).map((at, task) => at - (from[task] ?? NaN));
  const name = '50,000 files and 500 MB of dependencies';
  return [
    atMost(`${name}: a clean lane for the next check`, median(cleaning) / 1000, 1, ' s', 2),
    atMost(`${name}: from a landing to the next agent`, median(gaps(timesOf(project, 'landed'))) / 1000, 1, ' s', 2),
    { name: `${name}: own time per task`, value: `${(median(gaps(starts)) / 1000).toFixed(2)} s` },
    {
      name: `${name}: the first agent, with a new lane`,
      value: `${(((starts[0] ?? NaN) - begun) / 1000).toFixed(1)} s`,
    },
  ];
}
