// The adapter, its child process and the reader of its output, joined as the loop joins them.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { buildAgentCommand } from '../../../src/agents/choose.js';
import { createReader } from '../../../src/agents/output/reader.js';
import type { Invocation } from '../../../src/agents/types.js';
import { settingsSchema } from '../../../src/lib/config/schema.js';
import { tempFolder } from '../../support/folders.js';
import type { Reply } from '../../support/model-server.js';
import { Project } from '../../support/project.js';
import { call, KEY, serve } from './script.js';

async function attemptWith(script: Reply[]) {
  const { url, requests } = await serve(script);
  const settings = settingsSchema.parse({ providers: { anthropic: { base_url: `${url}/v1` } } });
  const { env: base } = new Project({ a: '' });

  async function run(lane: Project, prompt: string, more: Partial<Invocation> = {}) {
    const invocation = {
      role: 'implement',
      cwd: lane.root,
      attemptId: 'one',
      readable: [],
      settings,
      ...more,
    } as const;
    const { argv, env } = buildAgentCommand({ tool: 'builtin' }, invocation as Invocation);
    const resultFile = join(tempFolder(), 'result.json');
    const { stdout, stderr, exitCode } = await execa(argv[0], argv.slice(1), {
      cwd: lane.root,
      env: { ...base, ...env, ANTHROPIC_API_KEY: KEY, RALPH_RESULT: resultFile, RALPH_CHECKS: '[]' },
      extendEnv: false,
      input: prompt,
      reject: false,
    });
    const reader = createReader('builtin');
    stdout.split('\n').forEach((line) => reader.read(line));
    const result = existsSync(resultFile) ? readFileSync(resultFile, 'utf8') : undefined;
    return reader.finish({ exitCode, stderrTail: stderr, result });
  }
  return { run, requests };
}

test('after a usage limit the attempt goes on in another lane, whose settings it ignores', async () => {
  const files = { '.ralph.toml': '[defaults]\nprovider = "openai"\nnot valid' };
  const [first, second] = [new Project(files), new Project(files)];
  const { run, requests } = await attemptWith([
    call('list_dir'),
    { status: 429, headers: { 'retry-after': '3600' } },
    call('write_file', { path: join(first.root, 'a.txt'), content: '' }),
    call('declare_failed', { reason: 'The database is down.' }),
  ]);
  const { trouble, usage } = await run(first, 'Do it.');
  expect(trouble).toMatchObject({ kind: 'limit', resetsAt: expect.closeTo(Date.now() + 3_600_000, -5) });
  expect(usage).toEqual({ tokens: 120, costUsd: expect.any(Number) });

  const report = await run(second, 'Do it.\nUse tabs.');
  expect(report).toMatchObject({
    usage: { tokens: 240 },
    statement: { outcome: 'blocked', summary: 'The database is down.' },
  });
  expect([first.has('a.txt'), second.has('a.txt')]).toEqual([false, true]);
  expect([requests[2]!.turn, requests[2]!.latest]).toEqual([1, expect.stringMatching(/have changed:\nUse tabs\.$/)]);

  // A process whose report was lost is run again, and pays for nothing.
  expect(await run(second, 'Do it.')).toMatchObject({ usage: {}, statement: { outcome: 'blocked' } });
  expect(requests).toHaveLength(4);
});

test('a budget with a model of unknown price is refused before any call', async () => {
  const { run, requests } = await attemptWith([call('list_dir')]);
  const { trouble } = await run(new Project({ a: '' }), 'Do it.', { model: 'unheard-of', budgetUsd: 1 });
  expect([trouble, requests]).toEqual([{ kind: 'fatal', message: expect.stringContaining('--token-budget') }, []]);
});
