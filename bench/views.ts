import { rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { planOf, Project } from '../tests/support/project.js';
import { Recording } from '../tests/reporting/recording.js';
import { recordLongRun } from '../tests/reporting/report/long-run.js';
import { medianOf } from './measure.js';
import type { Row } from './row.js';

const ROUNDS = 5;
const USAGE = { costUsd: 0.4, tokens: 90_000 };

/** The median time of a whole command, Node's start included. */
async function time(name: string, project: Project, args: string[], targetSeconds?: number): Promise<Row> {
  const seconds = await medianOf(ROUNDS, async () => {
    const { durationMs, failed, all } = await project.cli(args);
    if (failed) throw new Error(`${args.join(' ')} failed: ${all}`);
    return durationMs / 1000;
  });
  const verdict = targetSeconds && { target: `under ${targetSeconds} s`, met: seconds < targetSeconds };
  return { name, value: `${seconds.toFixed(2)} s`, ...verdict };
}

function record(project: Project, tasks: number, landed: number): Recording {
  const recording = new Recording(tasks, { project });
  for (let task = 1; task <= landed; task++) recording.succeed(`T${task}`, USAGE);
  return recording;
}

function remove(project: Project): void {
  for (const folder of [project.notes, dirname(project.root)]) rmSync(folder, { recursive: true, force: true });
}

async function benchReport(): Promise<Row[]> {
  const { project, run } = recordLongRun(100);
  try {
    const speed = await time(
      '`report`, 100 tasks with their diffs, each after a failed attempt',
      project,
      ['report'],
      2,
    );
    const megabytes = statSync(run.path('report.html')).size / 1_000_000;
    return [speed, { name: 'Its size', value: `${megabytes.toFixed(1)} MB`, target: 'under 5 MB', met: megabytes < 5 }];
  } finally {
    remove(project);
  }
}

/** A Backlog.md folder with files of about 5 kB, each of which depends on the one before it. */
function backlogOf(count: number): Record<string, string> {
  const body = `## Description\n${'A line that says what to do.\n'.repeat(170)}## Acceptance Criteria\n- [ ] #1 It works\n`;
  return Object.fromEntries(
    Array.from({ length: count }, (_, before) => {
      const id = `task-${before + 1}`;
      const fields = `id: ${id}\ntitle: Do ${id}\nstatus: To Do\nlabels: [core]\ndependencies: [${before ? `task-${before}` : ''}]`;
      return [`backlog/tasks/${id} - Do.md`, `---\n${fields}\n---\n${body}`];
    }),
  );
}

/** The journals are written directly: what is timed is reading them. */
export async function benchViews(): Promise<Row[]> {
  const { RALPH_HOME } = process.env;
  const project = new Project({ 'small.json': planOf(100), 'large.json': planOf(10_000), ...backlogOf(1000) });
  try {
    for (let run = 0; run < 200; run++) record(project, 20, 20).end('complete');
    record(project, 1000, 999).begin('T1000', Buffer.alloc(100_000_000, `${'output '.repeat(11)}\n`));
    return [
      await time('`--help`', project, ['--help'], 0.15),
      await time('`status`, 1,000 tasks and 200 past runs', project, ['status'], 0.6),
      await time('`runs`, the same', project, ['runs'], 0.6),
      await time('`logs`, the same and a 100 MB log', project, ['logs'], 0.6),
      await time('`report`, the same', project, ['report']),
      ...(await benchReport()),
      await time('`plan check`, 100 tasks', project, ['plan', 'check', 'small.json'], 0.3),
      await time('`plan check`, 10,000 tasks', project, ['plan', 'check', 'large.json'], 1),
      await time('`plan check`, 1,000 Backlog.md files', project, ['plan', 'check', 'backlog'], 1),
    ];
  } finally {
    if (RALPH_HOME === undefined) delete process.env.RALPH_HOME;
    else process.env.RALPH_HOME = RALPH_HOME;
    remove(project);
  }
}
