import { execaSync } from 'execa';
import { BranchRecording, jestOutput } from '../branch-recording.js';
import { planOf } from '../../support/project.js';

const USAGE = { costUsd: 0.4, tokens: 90_000 };
const LOG = `${'<output> & "more" '.repeat(8)}\n`.repeat(200);

const repeatLines = (count: number, write: (line: number) => string): string =>
  Array.from({ length: count }, (_, line) => `${write(line)}\n`).join('');

/** About 400 new lines in four files, 80 rewritten lines, and a new lockfile with every tenth task. */
function writeWork(task: number, attempt: number): Record<string, string> {
  const code = (line: number): string =>
    `  const value${line} = render(<Row id="${task}" n={${attempt}} />) && next(${line});`;
  return {
    ...Object.fromEntries([1, 2, 3, 4].map((file) => [`src/task-${task}/part-${file}.tsx`, repeatLines(100, code)])),
    'src/routes.tsx': repeatLines(80, code),
    ...(task % 10 === 0 && {
      'package-lock.json': repeatLines(5000, (line) => `    "package-${line}": "${task}.0.0",`),
    }),
  };
}

/** A run in which every task fails once and then lands, with more to show than a page has room for. */
export function recordLongRun(count: number): BranchRecording {
  const numbers = Array.from({ length: count }, (_, index) => index + 1);
  const description = 'As a user I want this to work, so that I can get on. '.repeat(15);
  const plan = planOf(count, Object.fromEntries(numbers.map((task) => [`T${task}`, { description }])));
  const tasks = Object.fromEntries(numbers.slice(1).map((task) => [`T${task}`, { dependsOn: [`T${task >> 1}`] }]));
  const recording = new BranchRecording(count, { files: { 'prd.json': plan }, tasks });
  const { project, run } = recording;

  const commitOf = (task: number, attempt: number): string =>
    [
      `commit refs/heads/ralph/sample\nmark :${2 * task + attempt}\ncommitter A <a@example.com> 0 +0000\ndata 0`,
      `from ${task > 1 ? `:${2 * task}` : run.manifest.base}`,
      ...Object.entries(writeWork(task, attempt)).map(
        ([path, text]) => `M 644 inline ${path}\ndata ${text.length}\n${text}`,
      ),
      `get-mark :${2 * task + attempt}\n`,
    ].join('\n');
  const input = numbers.flatMap((task) => [commitOf(task, 1), commitOf(task, 2)]).join('');
  const options = { cwd: project.root, env: project.env, extendEnv: false, input };
  const commits = execaSync('git', ['fast-import', '--quiet'], options).stdout.split('\n');

  const failures = jestOutput(
    Object.fromEntries(numbers.slice(0, 12).map((n) => [`case ${n}`, 'Expected 1. '.repeat(30)])),
  );
  for (const task of numbers) {
    const key = `T${task}`;
    const [base = run.manifest.base, failed, commit] = [-3, -2, -1].map((back) => commits[2 * task + back]);
    recording.begin(key, LOG).finish(key, USAGE, description, { commit: failed, base });
    recording.check(key, 'failed', LOG + failures, failed, { parent: base });
    recording.begin(key, LOG).finish(key, USAGE, description, { commit, base });
    recording.check(key, 'passed', LOG, commit, { parent: base }).land(key, { commit });
  }
  return recording.end('complete');
}
