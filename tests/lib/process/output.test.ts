import { generateKeyPairSync } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import type { AgentReport } from '../../../src/agents/types.js';
import { runJob } from '../../../src/lib/process/job.js';
import { writeFiles } from '../../support/folders.js';
import { agentJob, logOf, shellJob } from './support.js';

const SECRET = 'f3Kq9ZxL2mW7vB4nR8tY';
const withSecret = { secrets: [SECRET], env: { PATH: process.env.PATH, SECRET } };

describe('the log', () => {
  test('is plain text, whole lines from each stream', async () => {
    const spec = shellJob(
      String.raw`printf '\033[31mred\033[0m\r\n1%%\r2%%\n\303'; sleep 0.1; echo aside >&2; sleep 0.1; printf '\251'`,
    );
    await runJob(spec);
    expect(logOf(spec)).toBe('red\n1%\n2%\naside\né\n');
  });

  test.each([
    ['lines', 'yes some words | head -c 60000000'],
    ['one line', "head -c 60000000 /dev/zero | tr '\\0' x"],
  ])('keeps the start and the end of a flood of %s', async (_, flood) => {
    const spec = agentJob(`printf FIRST; ${flood}; echo "$SECRET LAST"`, withSecret);
    const { tail } = await runJob(spec);
    const log = logOf(spec);
    expect(log.length).toBeLessThan(6e6);
    expect([log.slice(0, 5), log.slice(-14), tail.slice(-4)]).toEqual(['FIRST', '[hidden] LAST\n', 'LAST']);
  });

  test('holds no secret that came in pieces or in colours', async () => {
    const [start, end] = [SECRET.slice(0, 9), SECRET.slice(9)];
    const spec = shellJob(`printf ${start}; sleep 0.1; echo ${end}; printf '${start}\\033[1m${end}'`, withSecret);
    await runJob(spec);
    expect(logOf(spec)).toBe('[hidden]\n[hidden]\n');
  });

  test('holds no private key that came line by line', async () => {
    const spec = shellJob('while read -r line; do echo "$line"; sleep 0.05; done < key; echo after');
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    writeFiles(spec.cwd, { key: privateKey.export({ type: 'pkcs8', format: 'pem' }) });
    await runJob(spec);
    expect(logOf(spec)).toBe('[hidden]\nafter\n');
  });
});

describe('an agent', () => {
  test('leaves no secret on disk or in its report', async () => {
    const script = `cat; echo $SECRET >&2; echo '{"outcome":"blocked","summary":"'$SECRET'"}' > result.json; exit 1`;
    const spec = agentJob(script, { ...withSecret, input: SECRET });
    const result = await runJob<AgentReport>(spec);
    expect(result.report?.statement).toMatchObject({ outcome: 'blocked', summary: '[hidden]' });
    expect(existsSync(spec.agent!.resultFile)).toBe(false);
    const files = readdirSync(spec.folder).map((name) => readFileSync(join(spec.folder, name), 'utf8'));
    expect(JSON.stringify([result, files])).not.toContain(SECRET);
  });

  test('has its events read, with no part of a secret left where they are shortened', async () => {
    const call = (command: string) => ({
      type: 'assistant',
      message: { content: [{ type: 'tool_use', name: 'Bash', input: { command } }] },
    });
    const events = [
      ...[0, 5, 10, 15].map((shift) => call('.'.repeat(shift) + SECRET.repeat(200))),
      { type: 'result', is_error: false, result: 'All done.', total_cost_usd: 0.25 },
    ];
    const input = ['a warning', ...events.map((event) => JSON.stringify(event))].join('\n');
    const spec = agentJob('cat events', withSecret, 'claude');
    writeFiles(spec.cwd, { events: input });
    expect((await runJob(spec)).report).toMatchObject({ finalText: 'All done.', usage: { costUsd: 0.25 } });
    expect(logOf(spec)).toMatch(/^a warning\n.*Bash/);
    expect(logOf(spec)).not.toContain(SECRET.slice(0, 4));
  });

  test.each(['mkfifo result.json', 'mkdir result.json', 'ln -s /dev/zero result.json'])(
    'cannot hold up its job with %s',
    async (script) => {
      const spec = agentJob(script);
      expect(await runJob(spec)).toMatchObject({ end: 'exited', exitCode: 0 });
      expect(existsSync(spec.agent!.resultFile)).toBe(false);
    },
  );
});
