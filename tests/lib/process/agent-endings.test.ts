import { describe, expect, test } from '@jest/globals';
import { createReader } from '../../../src/agents/output/reader.js';
import type { AgentReport } from '../../../src/agents/types.js';
import { runJob } from '../../../src/lib/process/job.js';
import { openJob, readResult } from '../../../src/lib/process/records.js';
import { supervise } from '../../../src/lib/process/supervise.js';
import { claudeSays } from '../../agents/read.js';
import { agentJob, isRunning, pidIn } from './support.js';

const print = (event: object) => `echo '${JSON.stringify(event)}'`;

/** Runs a script as Claude, with a grace of one second. */
async function runBriefly(script: string, changes = {}) {
  const spec = agentJob(`echo $$ >pid; ${script}`, changes, 'claude');
  await supervise(spec, openJob(spec), new AbortController().signal, (tool, prompt) => {
    const reader = createReader(tool, prompt);
    return { ...reader, lingerMs: () => reader.lingerMs?.() && 1000 };
  });
  return { ...readResult<AgentReport>(spec.folder), isLeft: isRunning(await pidIn(spec, 'pid')) };
}

describe.each([
  ['its grace', {}],
  ['the limit on silence', { idleTimeoutMs: 900 }],
])('an agent that lingers past %s', (_, changes) => {
  test('is ended, and its result taken', async () => {
    const result = claudeSays('<outcome>finished</outcome>', { total_cost_usd: 0.5 });
    expect(await runBriefly(`${print(result)}; exec sleep 100`, changes)).toMatchObject({
      end: 'exited',
      isLeft: false,
      report: { usage: { costUsd: 0.5 }, statement: { outcome: 'finished' } },
    });
  });
});

test('an agent that lingers after an error is ended, and the error taken', async () => {
  const result = claudeSays('Usage limit reached', { is_error: true, api_error_status: 429 });
  expect(await runBriefly(`${print(result)}; exec sleep 100`)).toMatchObject({
    end: 'exited',
    report: { trouble: { kind: 'limit' } },
  });
});

test('an agent that works on after a first result is left to give its second', async () => {
  const work = { type: 'assistant', message: { content: [{ type: 'tool_use', name: 'Bash' }] } };
  const script = [print(claudeSays('First')), print(work), 'sleep 2', print(claudeSays('Second'))].join(';');
  expect(await runBriefly(script)).toMatchObject({ exitCode: 0, report: { finalText: 'Second' } });
});

test('an agent that waits to retry a request is left to it', async () => {
  const retry = { type: 'system', subtype: 'api_retry', error_status: 529 };
  expect(await runBriefly(`${print(retry)}; sleep 2; ${print(claudeSays('Done'))}`)).toMatchObject({ exitCode: 0 });
});

test.each([
  ['env X=1 nosuchagent', 'command', 'nosuchagent'],
  ['echo "nosuchagent -p" >wrapper; sh wrapper', 'command', 'nosuchagent'],
  ['touch wrapper; ./wrapper', 'command', 'Permission denied'],
  ['exec env nosuchnode cli.js', 'claude', 'nosuchnode'],
])('`%s` as %s is a fault for a person to mend', async (script, tool, cause) => {
  const { report } = await runJob<AgentReport>(agentJob(script, {}, tool));
  expect(report?.trouble).toEqual({ kind: 'fatal', message: expect.stringMatching(`cannot run: .*${cause}.*Install`) });
});
