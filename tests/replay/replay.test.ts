import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { runCommand } from '../support/command.js';
import { tempFolder } from '../support/folders.js';

const HISTORIES = 'tests/replay/histories';

test('the recorded histories replay, so a run that is open survives an upgrade', async () => {
  // In a process of its own, since Temporal's sandbox does not run inside Jest's.
  const { stdout } = await execa('node_modules/.bin/tsx', ['tests/replay/replay.ts']);
  expect(stdout.split('\n')).toEqual(readdirSync(HISTORIES).map((name) => `${name}: replayed`));
  const recorded = readdirSync(HISTORIES).map((name) => readFileSync(join(HISTORIES, name), 'utf8'));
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
