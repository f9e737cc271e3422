import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import type { ToolContext } from '../../../src/agents/builtin/tools/tool.js';
import { searchWeb } from '../../../src/agents/builtin/tools/web.js';
import { Project } from '../../support/project.js';
import { harness, use } from './harness.js';
import { call, done } from './script.js';

const containing = expect.stringContaining;
const numbered = (count: number) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');

test('the first prompt carries the file tree, git status and AGENTS.md, and no later one does', async () => {
  const { root } = new Project({ 'src/a.ts': '', 'AGENTS.md': 'Use tabs.', '.gitignore': 'built\n' });
  const agent = await harness([done()], { root, files: { 'new.txt': '', 'built/b.js': '' } });
  await agent.work('First');
  await agent.work('Second');
  expect(agent.requests[0]!.text).toMatch(/src\/\n {2}a\.ts[^]*## main\n\?\? new\.txt[^]*Use tabs\.[^]*First$/);
  expect(agent.requests[0]!.text).not.toContain('b.js');
  expect(agent.requests[1]!.latest).not.toContain('Use tabs.');
});

test('read_file gives a long file in parts, and output is capped by lines and by bytes', async () => {
  const files = { 'long.txt': numbered(3000), 'wide.txt': 'x'.repeat(200_000), 'a.png': Buffer.from([137, 0, 0, 1]) };
  const { outputs } = await use(
    [
      ['read_file', { path: 'long.txt' }],
      ['read_file', { path: 'long.txt', start_line: '2999', end_line: null }],
      ['read_file', { path: 'wide.txt' }],
      ['run_command', { command: 'cat long.txt' }],
      ['read_file', { path: 'a.png' }],
      ['read_file', { path: 'none.txt' }],
    ],
    { files },
  );
  expect(outputs[0]).toBe(`${numbered(1999)}[3000 lines in all. Go on with start_line 2000.]`);
  expect(outputs[1]).toBe('line 2999\nline 3000\n');
  expect(outputs[2]).toMatch(/^x{25000}\n\[150000 bytes left out\]\nx{25000}$/);
  expect(outputs[3]!.split('\n')).toHaveLength(2001);
  expect(outputs[3]).toMatch(/line 1\n[^]*left out[^]*line 3000\n\[Exit code 0\]$/);
  expect(outputs.slice(4)).toEqual(['! a.png is not a text file.', '! There is no file none.txt.']);
});

test('listing, loading and searching respect .gitignore, even with no repository', async () => {
  const files = {
    '.gitignore': '*.log\n',
    'a/x.log': 'needle',
    'a/x.ts': 'one\nNeedle\n',
    'a/b/c/d/deep.ts': 'needle',
  };
  const { outputs } = await use(
    [
      ['list_dir'],
      ['list_dir', { path: 'a' }],
      ['load_files', { pattern: 'a/*' }],
      ['search_codebase', { pattern: 'ne+dle', ignore_case: true }],
      ['search_codebase', { pattern: '.', glob: 'deep.*' }],
      ['search_codebase', { pattern: '(' }],
    ],
    { files },
  );
  expect(outputs).toEqual([
    '.gitignore\na/\n  b/\n    c/\n      d/ (1)\n  x.ts',
    'b/\n  c/\n    d/\n      deep.ts\nx.ts',
    '==> a/x.ts <==\none\nNeedle\n\n',
    'a/b/c/d/deep.ts:1: needle\na/x.ts:2: Needle',
    'a/b/c/d/deep.ts:1: needle',
    containing('! Invalid regular expression'),
  ]);
});

test('a pattern that backtracks without end is stopped', async () => {
  const { outputs } = await use([['search_codebase', { pattern: '(a+)+$' }]], {
    files: { 'a.txt': `${'a'.repeat(60)}!` },
  });
  expect(outputs[0]).toContain('out of time in a.txt');
});

test('explain_code names the type, the entry points and the checks', async () => {
  const files = { 'package.json': { scripts: { test: 'node t.js' } }, 'src/index.js': '', 'README.md': '# Shop' };
  const { outputs } = await use([['explain_code']], { files, checks: [{ command: 'true', folder: '' }] });
  expect(outputs[0]).toMatch(/Type: Node.js \(package.json\)\n.*\nEntry points: src\/index.js\nChecks: true[^]*# Shop/);
});

test('edit_file needs an exact and unique match, and changes nothing else', async () => {
  const files = {
    'a.txt': 'aaa one two one',
    'run.sh': '#!/bin/sh\necho a\n',
    'dos.txt': '\ufeffone\r\ntwo\r\n',
    'latin.txt': Buffer.from('le café est très bon, déjà prêt\n', 'latin1'),
  };
  const edit = (path: string, old_text: string, new_text: string): [string, Record<string, string>] => [
    'edit_file',
    { path, old_text, new_text },
  ];
  const agent = await use(
    [
      edit('a.txt', 'one', '1'),
      edit('a.txt', 'aa', 'b'),
      edit('a.txt', 'Two', '2'),
      edit('latin.txt', 'bon', '好'),
      edit('a.txt', 'two', '$& $1'),
      edit('run.sh', 'echo a', 'echo b'),
      edit('dos.txt', 'one\ntwo', '1\n2'),
      edit('latin.txt', 'bon', 'chaud'),
    ],
    { files },
  );
  expect(agent.outputs.slice(0, 4)).toEqual(
    ['more than once', 'more than once', 'is not in a.txt', 'not UTF-8'].map((text) => containing(text)),
  );
  expect(agent.read('a.txt')).toBe('aaa one $& $1 one');
  expect(statSync(join(agent.root, 'run.sh')).mode & 0o777).toBe(0o755);
  expect(agent.read('dos.txt')).toBe('\ufeff1\r\n2\r\n');
  expect(readFileSync(join(agent.root, 'latin.txt'), 'latin1')).toBe('le café est très chaud, déjà prêt\n');
  expect(agent.events).toContainEqual({ type: 'diff', path: 'run.sh', diff: containing('-echo a\n+echo b') });
});

test("run_test and run_build run the project's own commands, and ask nobody", async () => {
  const files = { Makefile: 'all:\n\t@echo built\ntest:\n\t@./t.sh\n', 't.sh': '#!/bin/sh\necho red; exit 1' };
  const { outputs } = await use([['run_build'], ['run_test']], { files, policy: { confirmCommands: true } });
  expect(outputs).toEqual(['$ make\nbuilt\n[Exit code 0]', expect.stringMatching(/^! \$ make test\nred\n/)]);
});

test('a command is bounded in time', async () => {
  const { outputs } = await use([['run_command', { command: 'echo begun; sleep 600', timeout_seconds: 1 }]]);
  expect(outputs[0]).toMatch(/^! [^]*begun\n\[Timed out after 1s\]$/);
});

test('declare_done holds only when the checks pass, and a failure goes back to the model', async () => {
  const script = [done(), call('write_file', { path: 'a.txt', content: 'a' }), done('Now it is there.')];
  const agent = await harness(script, { settings: { checks: ['true', 'cat a.txt'] } });
  expect(await agent.work('Go')).toEqual({ outcome: 'done', summary: 'Now it is there.' });
  expect(agent.requests[1]!.latest).toMatch(/a check failed[^]*a.txt: No such file/);
});

test('broken calls go back to the model as errors, in a conversation that stays well-formed', async () => {
  const script = [call('read file!'), call('read_file', { file: 'a' }), done()];
  const agent = await harness(script, { provider: 'openai-compatible', model: 'small' });
  await agent.runtime.prompt('Go');
  const torn = { type: 'tool-call', id: 'torn', name: 'write_file', arguments: '{"path": "a' } as const;
  agent.session.conversation.append({ type: 'reply', parts: [torn], usage: {} });
  expect(await agent.work()).toMatchObject({ outcome: 'done' });

  expect(agent.requests.map(({ latest }) => latest)).toEqual([
    containing('Error: The arguments of write_file are not valid JSON'),
    containing('Error: There is no tool "read file!". Use: read_file'),
    expect.stringMatching(/Error: The arguments of read_file are wrong[^]*path/),
  ]);
  const sent = JSON.stringify(agent.requests[2]!.body.messages);
  expect(sent).toContain('{"name":"write_file","arguments":"{}"}');
  expect(sent).toContain('"name":"read_file_"');
});

test.each(['plan', 'review'] as const)('the role %s has no tool that writes or runs', async (role) => {
  const agent = await harness([call('write_file', { path: 'a', content: '' }), { text: 'Looks right.' }], {
    role,
    acceptsAnswer: true,
  });
  expect(await agent.work('Go')).toEqual({ outcome: 'answered', summary: 'Looks right.' });
  expect(agent.requests[0]!.tools.join(' ')).toBe(
    'read_file list_dir load_files explain_code search_codebase ask_user declare_done declare_failed',
  );
  expect(agent.has('a')).toBe(false);
});

test('search_web is offered only with a key', async () => {
  const offered = async (env = {}) => (await use([['list_dir']], { env })).requests[0]!.tools.includes('search_web');
  expect([await offered(), await offered({ SERP_API_KEY: 'serp-key' })]).toEqual([false, true]);
});

test.each([
  [{ BRAVE: 'b' }, { web: { results: [{ title: 'T', url: 'U', description: 'D' }] } }, '/brave?q=a+%26+b b'],
  [
    { SERP: 's' },
    { organic_results: [{ title: 'T', link: 'U', snippet: 'D' }] },
    '/serp?q=a+%26+b&engine=google&api_key=s ',
  ],
])('search_web with %j', async (env, answer, expected) => {
  let seen = '';
  const server = createServer((request, response) => {
    seen = `${request.url} ${request.headers['x-subscription-token'] ?? ''}`;
    response.setHeader('connection', 'close').end(JSON.stringify(answer));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const [tool] = searchWeb({ brave_api_key_env: 'BRAVE', serp_api_key_env: 'SERP' }, env, {
    brave: `${url}/brave`,
    serp: `${url}/serp`,
  });
  const result = await tool!.plan({ query: 'a & b' }, { signal: new AbortController().signal } as ToolContext);
  server.close();
  expect([seen, result]).toEqual([expected, { output: 'T\nU\nD' }]);
});

test.each(['utf8', 'utf16le'] as const)('write_file keeps the line ends and mark of a %s file', async (encoding) => {
  const agent = await use([['write_file', { path: 'a', content: 'a\nc\n' }]], {
    files: { a: Buffer.from('\ufeffa\r\nb\r\n', encoding) },
  });
  expect(readFileSync(join(agent.root, 'a'), encoding)).toBe('\ufeffa\r\nc\r\n');
});
