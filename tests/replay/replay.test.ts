import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Worker } from '@temporalio/worker';
import { installRuntime } from '../../src/worker.js';
import { runCommand } from '../support/command.js';
import { tempFolder } from '../support/folders.js';

const HISTORIES = 'tests/replay/histories';

const names = readdirSync(HISTORIES);
const recorded = names.map((name) => readFileSync(join(HISTORIES, name), 'utf8'));

test('the recorded histories replay, so a run that is open survives an upgrade', async () => {
  installRuntime();
  const histories = names.map((workflowId, index) => ({ workflowId, history: JSON.parse(recorded[index]) }));
  const options = { workflowBundle: { codePath: 'dist/workflows.js' } };
  const results = [];
  for await (const { workflowId, error } of Worker.runReplayHistories(options, histories))
    results.push(`${workflowId}: ${error ?? 'replayed'}`);
  expect(results).toEqual(names.map((name) => `${name}: replayed`));
});

test('the recorded histories hold each kind of step', () => {
  for (const step of [
    'implement',
    'writeApproach',
    'askSecondOpinion',
    'rejectCandidate',
    'callTool',
    'TIMER_STARTED',
    'SIGNALED',
  ])
    expect(recorded.join()).toContain(step);
});

test.each(readdirSync('tests/replay/fixtures'))('a run that %s stored opens whole', async (version) => {
  const home = tempFolder();
  cpSync(`tests/replay/fixtures/${version}`, join(home, 'runs/recorded'), { recursive: true });
  const { stdout } = await runCommand(['status', 'recorded', '--json'], { cwd: home, env: { RALPH_HOME: home } });
  expect(JSON.parse(stdout).tasks.map(({ status, attempts }) => `${status} ${attempts}`)).toEqual([
    'done 2',
    'done 1',
    'done 1',
    'failed 2',
  ]);
});
