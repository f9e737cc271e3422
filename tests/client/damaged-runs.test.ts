import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { cleanRun, findStoredRun, listRuns, statusOf, stopRun } from '../../src/client.js';
import { runLoop, withEnvironment } from '../support/loop.js';
import { HONEST, planOf, Project, until } from '../support/project.js';
import { isAlive, pauseAt } from '../support/scripts.js';

/** A run that has landed one task of two, and one of whose files then holds `content`. */
async function damaged(file, content) {
  const project = new Project({ 'prd.json': planOf(2) });
  const { run } = await runLoop(project, HONEST, { max_iterations: 1 });
  writeFileSync(run.path(file), content);
  const withRun = (action) => withEnvironment(project, async () => action(await findStoredRun(project.root)));
  return { project, run, withRun, named: expect.stringContaining(`${run.path(file)} is damaged`) };
}

describe('with a damaged run.json', () => {
  test('status and runs name it, and clean removes it when told to', async () => {
    const { project, run, named } = await damaged('run.json', '{"id":');
    expect(await project.cliHere(['status'])).toMatchObject({ exitCode: 2, stderr: named });
    expect(await project.cliHere(['runs'])).toMatchObject({ exitCode: 0, stderr: named });
    expect((await project.cliHere(['clean'])).stdout).toContain('kept');
    await project.cliHere(['clean', '--force']);
    expect(existsSync(run.path())).toBe(false);
  });

  test('start refuses while the run works, stop ends it, and start then begins anew and names it', async () => {
    const project = new Project({ 'prd.json': planOf(1) });
    const running = project.startHere(pauseAt('work'));
    const agent = await until(() => project.note('at-work'));
    writeFileSync(join(project.home, 'runs', (await project.status()).run, 'run.json'), '');
    expect(await project.startHere(HONEST)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('still at work'),
    });
    expect((await project.cliHere(['stop'])).exitCode).toBe(0);
    expect([(await running).exitCode, isAlive(agent)]).toEqual([130, false]);
    expect(await project.startHere(HONEST)).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('is damaged'),
    });
    expect((await project.status()).state).toBe('complete');
  });
});

describe('with damaged settings', () => {
  test.each(['', '{"flags":{"budget":"lots"}}'])(
    'of %j, the run is still shown, listed and cleaned',
    async (content) => {
      const { project, withRun, named } = await damaged('settings.json', content);
      expect(await withRun(statusOf)).toMatchObject({ done: 1, damage: [named] });
      expect(await withRun(() => listRuns(project.root))).toMatchObject([{ damage: [named] }]);
      expect(await withRun((run) => cleanRun(run, async () => true))).toBe('removed');
    },
  );

  test('a run that was cut off can be stopped', async () => {
    const { run, withRun } = await damaged('settings.json', '{');
    run.journal.append({ type: 'run-started', agent: 'command', parallel: 1 });
    await withRun(stopRun);
    expect(run.journal.refresh().ending).toBeDefined();
  });

  test('the run does not go on without its limits until the file is removed', async () => {
    const { project, run, named } = await damaged('settings.json', '{"files":');
    await expect(runLoop(project, HONEST)).rejects.toMatchObject({ message: named });
    rmSync(run.path('settings.json'));
    expect((await runLoop(project, HONEST)).ending.kind).toBe('complete');
  });
});

test.each(['', '\0\0\0\n'])('a run whose journal is %j says so, and goes on from git', async (content) => {
  const { project, withRun, named } = await damaged('journal.jsonl', content);
  expect((await withRun(statusOf)).damage).toEqual([named]);
  expect(await runLoop(project, HONEST)).toMatchObject({ ending: { kind: 'complete' }, said: named });
  expect(project.landed()).toEqual(['T1', 'T2']);
});

test('a damaged format.json is written anew', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  project.leaveNote('ralph-home/format.json', '{"vers');
  expect((await runLoop(project, HONEST)).ending.kind).toBe('complete');
  expect(project.note('ralph-home/format.json')).toBe('{"version":1}');
});
