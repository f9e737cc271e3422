import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { tempFolder } from '../support/folders.js';
import { startModelServer, type ModelServer, type Script } from '../support/model-server.js';
import { planOf, Project, until } from '../support/project.js';
import { CLIS, environmentFor, findCli, type RealCli } from './clis.js';

let server: ModelServer;
afterEach(() => server.close());

const [claude, codex] = CLIS as [RealCli, RealCli];
const RESULT = '{"outcome": "finished", "summary": "Wrote the file.", "learnings": ["One file a task."]}';

/** A model that does its task through the shell, and then states its outcome in the result file. */
const worker =
  (cli: RealCli): Script =>
  ({ turn }) =>
    turn === 0
      ? { calls: [cli.shell(`printenv RALPH_TASK_ID >> done.txt`), cli.shell(`echo '${RESULT}' > "$RALPH_RESULT"`)] }
      : { text: 'That is all.' };

function start(project: Project, cli: RealCli, env = {}) {
  const model = cli.model ? ['--model', cli.model] : [];
  return project.cli(['start', '--tool', cli.tool, ...model, '--check', 'test -s done.txt'], {
    env: { ...environmentFor(cli, server.url), ...env },
  });
}

test.each(CLIS)('$tool finishes a plan of three stories', async (cli) => {
  server = await startModelServer(worker(cli));
  const project = new Project({ 'prd.json': planOf(3) });
  const { exitCode, all } = await start(project, cli);

  expect({ exitCode, all }).toEqual({ exitCode: 0, all: expect.stringMatching(/<promise>COMPLETE<\/promise>$/) });
  expect(project.landed()).toEqual(['T1', 'T2', 'T3']);
  expect(project.read('done.txt')).toBe('T1\nT2\nT3\n');
  expect(project.read('progress.txt')).toContain('One file a task.');
  expect(project.git('ls-files').split('\n')).toEqual(['done.txt', 'prd.json', 'progress.txt']);
  expect(server.requests.filter(({ turn, tools }) => turn === 0 && tools.length > 0)).toHaveLength(3);
  expect((await project.status()).costUsd).toEqual(cli === claude ? expect.any(Number) : null);
});

test('with no credit, Claude Code stops the run at once, and the same command finishes it later', async () => {
  let hasCredit = false;
  const broke = { status: 400, message: 'Your credit balance is too low to access the Anthropic API.' };
  server = await startModelServer((request) => (hasCredit ? worker(claude)(request) : broke));
  const project = new Project({ 'prd.json': planOf(1) });

  expect(await start(project, claude)).toMatchObject({ exitCode: 1, all: expect.stringContaining('Add credit') });
  expect(server.requests).toHaveLength(1);
  hasCredit = true;
  expect((await start(project, claude)).exitCode).toBe(0);
  expect((await project.status()).tasks).toMatchObject([{ status: 'done', attempts: 1 }]);
});

test('a Claude Code that starts in bare mode stops the run, and spends no attempt', async () => {
  server = await startModelServer(worker(claude));
  const project = new Project({ 'prd.json': planOf(1) });
  const { PATH } = environmentFor(claude, server.url);
  const bin = tempFolder();
  writeFileSync(join(bin, 'claude'), `#!/bin/sh\nPATH='${PATH}' exec claude --bare "$@"\n`, { mode: 0o755 });

  const { exitCode, all } = await start(project, claude, { PATH: `${bin}:${PATH}` });
  expect({ exitCode, all }).toEqual({ exitCode: 1, all: expect.stringContaining('started in bare mode') });
  expect((await project.status()).tasks).toMatchObject([{ status: 'pending', attempts: 0 }]);
});

test('with no credit, Copilot ends its turn as usual, and the run stops with nothing landed', async () => {
  const copilot = findCli('copilot');
  const broke = { status: 402, message: 'You exceeded your current quota.' };
  server = await startModelServer((request) => (request.turn === 0 ? worker(copilot)(request) : broke));
  const project = new Project({ 'prd.json': planOf(1) });

  expect(await start(project, copilot)).toMatchObject({ exitCode: 1, all: expect.stringContaining('Add credit') });
  expect([project.landed(), server.requests.length]).toEqual([[], 2]);
});

const limitUntil = (time: number) => ({
  status: 429,
  code: 'usage_limit_reached',
  details: { plan_type: 'plus', resets_at: time / 1000 },
});

test('the fallback works while Codex is at its limit', async () => {
  const limit = limitUntil(Math.ceil(Date.now() / 1000 + 7200) * 1000);
  server = await startModelServer((request) => (request.api === 'responses' ? limit : worker(claude)(request)));
  const project = new Project({ 'prd.json': planOf(2), '.ralph.toml': 'fallback = "claude"\n' });
  const { exitCode } = await start(project, codex, claude.env(server.url));

  expect([exitCode, project.landed()]).toEqual([0, ['T1', 'T2']]);
  expect(server.requests.filter(({ api }) => api === 'responses')).toHaveLength(1);
});

test('the run waits for the reset time that Codex names, and spends no attempt', async () => {
  const minute = Math.floor(Date.now() / 60_000 + 120) * 60_000;
  server = await startModelServer(() => limitUntil(minute));
  const project = new Project({ 'prd.json': planOf(1) });
  const run = start(project, codex, { TZ: 'Asia/Tokyo' });
  try {
    await until(() => server.requests.length);
    const status = await until(async () => {
      const now = await project.status();
      return now.state !== 'running' && now;
    });

    expect(status).toMatchObject({
      waitingFor: [{ cause: 'limit', until: minute + 60_000 }],
      tasks: [{ attempts: 0 }],
    });
  } finally {
    run.kill('SIGINT');
    await run;
  }
});
