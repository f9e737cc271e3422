import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test } from '@jest/globals';
import { writeFiles } from '../support/folders.js';
import { HONEST, planOf, Project, until } from '../support/project.js';
import { agentThat, CLAUDE_DONE, installClaude, isAlive, pauseAt } from '../support/scripts.js';
import { printPid } from '../support/processes.js';

const withServer: Project[] = [];
afterEach(() => Promise.all(withServer.splice(0).map((project) => project.cliHere(['server', 'stop']))));

const ONCE_EACH = ['implement T1 1', 'implement T2 1', 'implement T3 1'];
const pausing = agentThat({ 'T2:1': `echo half >> half.txt; ${pauseAt('work')}; ${HONEST}` });
const serverPid = async (project: Project) =>
  JSON.parse((await project.cliHere(['server', 'status', '--json'])).stdout).pid;

async function startUntilWork(project: Project, agent = pausing) {
  const running = project.start(agent, '--attempts', '1');
  const pid = Number(await until(() => project.note('at-work')));
  return { running, pid };
}

test('an agent outlives a killed worker, and the next worker takes its outcome and its cost', async () => {
  const project = new Project({ 'prd.json': planOf(3) });
  installClaude(project, `${pausing}\n${CLAUDE_DONE}`);
  const first = project.cli(['start']);
  await until(() => project.note('at-work'));
  first.kill('SIGKILL');
  await first;
  expect((await project.status()).state).toBe('interrupted');

  const second = project.cliHere(['start']);
  await until(async () => (await project.status()).state === 'running');
  project.leaveNote('go');
  expect((await second).exitCode).toBe(0);
  expect(project.calls()).toEqual(ONCE_EACH);
  expect(project.landed()).toEqual(['T1', 'T2', 'T3']);
  expect((await project.status()).costUsd).toBe(0.75);
});

test('with everything killed and the database deleted, the next attempt starts from the files and spends nothing', async () => {
  const project = new Project({ 'prd.json': planOf(3) }, { ownServer: true });
  withServer.push(project);
  const { running, pid } = await startUntilWork(project);
  for (const victim of [await serverPid(project), running.pid, pid]) process.kill(victim, 'SIGKILL');
  await running;
  for (const name of readdirSync(join(project.home, 'server')))
    if (name.includes('.db')) rmSync(join(project.home, 'server', name));

  project.leaveNote('go');
  expect((await project.startHere(pausing, '--attempts', '1')).exitCode).toBe(0);
  expect(project.read('half.txt')).toBe('half\nhalf\n');
  expect(project.landed()).toEqual(['T1', 'T2', 'T3']);
  expect((await project.status()).tasks[1].attempts).toBe(1);
});

test('the running command restarts a server that died alone', async () => {
  const project = new Project({ 'prd.json': planOf(3) }, { ownServer: true });
  withServer.push(project);
  const { running } = await startUntilWork(project);
  process.kill(await serverPid(project), 'SIGKILL');
  project.leaveNote('go');
  expect((await running).exitCode).toBe(0);
  expect(project.calls()).toEqual(ONCE_EACH);
});

test('a sleep longer than the heartbeat timeout starts no second agent', async () => {
  const project = new Project({ 'prd.json': planOf(3) });
  const { running } = await startUntilWork(project);
  running.kill('SIGSTOP');
  await sleep(12_000);
  running.kill('SIGCONT');
  await sleep(1500);
  project.leaveNote('go');
  expect((await running).exitCode).toBe(0);
  expect(project.calls()).toEqual(ONCE_EACH);
});

test.each(['SIGINT', 'SIGHUP'] as const)(
  '%s ends the agent, keeps its files and leaves the run resumable',
  async (signal) => {
    const project = new Project({ 'prd.json': planOf(2) });
    const { running, pid } = await startUntilWork(project);
    running.kill(signal);
    expect((await running).exitCode).toBe(130);
    expect(isAlive(pid)).toBe(false);
    project.leaveNote('go');
    expect((await project.cliHere(['resume'])).exitCode).toBe(0);
    expect(project.read('half.txt')).toBe('half\nhalf\n');
  },
);

test.each(['alive', 'dead'])('stop ends a stubborn agent and its grandchild with the worker %s', async (worker) => {
  const project = new Project({ 'prd.json': planOf(1) });
  const grandchild = `perl -e 'use POSIX; setsid; sleep 500' & ${printPid('$!')} > "$NOTES/grandchild"`;
  const { running, pid } = await startUntilWork(project, `trap '' TERM; ${HONEST}; ${grandchild}; ${pauseAt('work')}`);
  if (worker === 'dead') running.kill('SIGKILL');
  expect((await project.cliHere(['stop'])).exitCode).toBe(0);
  expect([pid, project.note('grandchild')].map(isAlive)).toEqual([false, false]);
  expect((await running).exitCode).toBe(worker === 'dead' ? undefined : 130);
  expect((await project.status()).state).toBe('stopped');
  expect(project.git('log', '--all', '--format=%s', '--', 'T1.txt')).toContain('wip');
});

test('a kill in the middle of publishing leaves no lock and no half-written file in the way', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  const dying = 'touch .git/index.lock; printf T > T1.txt; rm prd.json; kill -9 $(cat "$NOTES/worker") $$';
  writeFiles(join(project.notes, 'bin'), {
    git: `#!/bin/sh\ncase "$*" in *--ff-only*) [ -e "$NOTES/died" ] || { touch "$NOTES/died"; ${dying}; } ;; esac\nPATH=/usr/bin:/bin exec git "$@"\n`,
  });
  const first = project.start(HONEST);
  project.leaveNote('worker', String(first.pid));
  expect((await first).signal).toBe('SIGKILL');
  expect((await project.startHere(HONEST)).exitCode).toBe(0);
  expect(project.calls()).toEqual(ONCE_EACH.slice(0, 2));
  expect(project.landed()).toEqual(['T1', 'T2']);
  expect(project.git('status', '--porcelain')).toBe('');
});

test('a landing that moved the ref and was never reported counts once', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  const first = project.start(HONEST, '--approve-each');
  await until(async () => (await project.cliHere(['status', '--json'])).stdout.includes('approve T1'));
  first.kill('SIGKILL');
  await first;
  const [run] = readdirSync(join(project.home, 'runs'));
  const [, commit] = /"stacked","commit":"(\w+)"/.exec(project.note(`ralph-home/runs/${run}/journal.jsonl`))!;
  project.git('update-ref', `refs/ralph/${run}/tip`, commit!);

  expect((await project.startHere(HONEST, '--unset', 'approve-each')).exitCode).toBe(0);
  expect(project.calls()).toEqual(ONCE_EACH.slice(0, 2));
  expect(project.git('rev-parse', 'HEAD~')).toBe(commit);
});

test('a full disk stops the run with that cause and loses nothing', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  // The disk is full just when the agent's files are to be saved.
  writeFiles(join(project.notes, 'bin'), {
    git: `#!/bin/sh\ncase "$GIT_WORK_TREE $*" in *-agents/*write-tree*) [ -e "$NOTES/freed" ] || { echo 'No space left on device' >&2; exit 128; } ;; esac\nPATH=/usr/bin:/bin exec git "$@"\n`,
  });
  const { exitCode, stdout } = await project.startHere(HONEST);
  expect(stdout).toContain('The disk is full');
  expect(exitCode).toBe(1);
  project.leaveNote('freed');
  expect((await project.cliHere(['resume'])).exitCode).toBe(0);
  expect(project.calls()).toEqual(['implement T1 1']);
});
