import { expect, test } from '@jest/globals';
import { createReader } from '../../src/agents/output/reader.js';
import { claudeSays, read } from './read.js';

const BARE = { type: 'system', subtype: 'init', claude_code_version: '2.10.0', tools: ['Bash', 'Edit', 'Read'] };

test('a Claude Code in bare mode has not finished, whatever it goes on to say', () => {
  const { trouble, statement } = read('claude', [BARE, claudeSays('<outcome>finished</outcome>')]);

  expect(trouble).toEqual({ kind: 'fatal', message: expect.stringContaining('2.10.0 started in bare mode') });
  expect(statement.outcome).not.toBe('finished');
});

test('a Claude Code in bare mode is ended at once', () => {
  const reader = createReader('claude');
  reader.read(JSON.stringify({ ...BARE, tools: [...BARE.tools, 'mcp__db__count_rows'] }));

  expect(reader.lingerMs?.()).toBe(0);
});

test('bare mode is seen in an agent that only reads too', () => {
  expect(read('claude', [{ ...BARE, tools: ['Read'] }, claudeSays('Done.')]).trouble?.kind).toBe('fatal');
});

test.each([
  ['reads with all its tools', { tools: ['Glob', 'Grep', 'Read'] }],
  ['has more tools', { tools: [...BARE.tools, 'Write'] }],
  ['has its memory', { memory_paths: { auto: '/memory' } }],
  ['is too old to start that way by itself', { claude_code_version: '2.1.99' }],
])('a Claude Code that %s goes on', (_, difference) => {
  expect(read('claude', [{ ...BARE, ...difference }, claudeSays('Done.')]).trouble).toBeUndefined();
});
