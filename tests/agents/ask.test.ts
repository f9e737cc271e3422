import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { askAgent } from '../../src/agents/ask-once.js';
import { homePath } from '../../src/lib/config/home.js';
import { settingsSchema } from '../../src/lib/config/schema.js';
import { tempFolder, writeFiles } from '../support/folders.js';
import { until } from '../support/project.js';
import { printPid, readWithPids } from '../support/processes.js';
import { hasSandbox } from '../support/sandbox.js';

const ask = (command: string, cwd = tempFolder(), settings = {}) =>
  askAgent(
    { tool: 'command', command },
    { prompt: 'Say it.', cwd, settings: settingsSchema.parse(settings), role: 'plan' },
  );

test('the agent gets the prompt, its role and a result file, and nothing is left behind', async () => {
  const cwd = tempFolder();
  const report = await ask(
    'echo "$(cat) $RALPH_ROLE $RALPH_ATTEMPT $PWD"; echo \'{"tokens":7}\' > "$RALPH_RESULT"',
    cwd,
  );

  expect(report).toMatchObject({ finalText: `Say it. plan 1 ${cwd}`, usage: { tokens: 7 } });
  expect(report.trouble).toBeUndefined();
  expect(readdirSync(homePath('asks'))).toEqual([]);
});

(hasSandbox() ? test : test.skip)('the agent cannot write to the folder that it is asked about', async () => {
  const cwd = tempFolder();
  const { finalText } = await ask('touch stray 2> /dev/null; echo Done.', cwd);

  expect([finalText, readdirSync(cwd)]).toEqual(['Done.', []]);
});

(hasSandbox() ? test : test.skip)("the agent's temporary folder is removed", async () => {
  const { finalText } = await ask('touch "$TMPDIR/scratch" && echo "$TMPDIR"');

  expect([finalText, existsSync(finalText)]).toEqual([expect.stringContaining('/ralph-'), false]);
});

test('an answer that was cut short is trouble', async () => {
  const { trouble } = await ask('echo half; sleep 60', tempFolder(), { timeout: '300ms' });

  expect(trouble).toEqual({ kind: 'error', message: expect.stringContaining('ran out of time') });
});

test('Ctrl-C ends the agent, and then its caller', async () => {
  const notes = tempFolder();
  const folder = writeFiles(tempFolder(), {
    'caller.mts': `
      import { askAgent } from ${JSON.stringify(resolve('src/agents/ask-once.ts'))};
      const command = ${JSON.stringify(`cd ${notes}; ${printPid()} > pid.new; mv pid.new pid; exec sleep 60`)};
      await askAgent({ tool: 'command', command }, { prompt: '', cwd: import.meta.dirname, settings: ${JSON.stringify(settingsSchema.parse({}))}, role: 'plan' });`,
  });
  const caller = execa(process.execPath, ['--import', 'tsx', join(folder, 'caller.mts')], {
    env: { RALPH_HOME: tempFolder() },
    reject: false,
  });
  await until(() => existsSync(join(notes, 'pid')));
  const pid = Number(readWithPids(join(notes, 'pid')));
  process.kill(pid, 0);
  caller.kill('SIGINT');

  expect((await caller).signal).toBe('SIGINT');
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
});
