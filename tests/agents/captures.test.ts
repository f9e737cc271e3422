import { describe, expect, test } from '@jest/globals';
import { readCapture } from './read.js';

describe('a good run', () => {
  test.each([
    ['claude', 'Write', 'Bash', 0.001212],
    ['codex', 'Edit', 'Shell', undefined],
    ['pi', 'write', 'bash', 0.001836],
    ['opencode', 'write', 'bash', 0.0018],
    ['gemini', 'write_file', 'run_shell_command', undefined],
  ])('%s', (tool, write, shell, cost) => {
    const { log, usage, finalText, trouble, statement } = readCapture(`${tool}/write`, 0);

    expect(log).toEqual([
      'Working on it.',
      `→ ${write}: /repo/hello.txt`,
      'Working on it.',
      expect.stringMatching(`^→ ${shell}: .*echo from-shell`),
      'All done. <promise>COMPLETE</promise>',
    ]);
    expect(usage).toEqual({ tokens: 480, costUsd: cost && expect.closeTo(cost, 6) });
    expect(finalText).toBe('All done. <promise>COMPLETE</promise>');
    expect(trouble).toBeUndefined();
    expect(statement).toMatchObject({ outcome: 'finished', summary: 'All done.', approves: undefined });
  });

  test.each([
    ['codex/429-once', 0],
    ['pi/429-once', 0],
    ['opencode/context-once', 1],
  ])('%s recovered from its error', (name, exitCode) => {
    expect(readCapture(name, exitCode)).toMatchObject({ trouble: undefined, statement: { outcome: 'finished' } });
  });
});

test.each([
  ['claude/401', 143, 'fatal', 'ANTHROPIC_API_KEY'],
  ['claude/quota', 1, 'fatal', 'Add credit'],
  ['claude/default-permissions', 0, 'fatal', 'Bash: echo from-shell > shell.txt'],
  ['claude/context', 1, 'context', 'too long'],
  ['claude/max-budget', 1, 'budget', 'maximum budget'],
  ['claude/529-two-retries', 1, 'transient', 'Overloaded'],
  ['codex/401', 1, 'fatal', 'codex login'],
  ['codex/quota', 1, 'fatal', 'Add credit'],
  ['codex/429-long', 1, 'limit', '429'],
  ['codex/500', 1, 'transient', 'high demand'],
  ['codex/context', 1, 'context', 'context window'],
  ['pi/401', 0, 'fatal', '/login'],
  ['pi/context', 0, 'context', 'too long'],
  ['pi/cut', 0, 'transient', 'terminated'],
  ['opencode/401', 1, 'fatal', 'opencode auth login'],
  ['opencode/500', 1, 'transient', 'Internal server error'],
  ['opencode/context', 1, 'context', 'context window'],
  ['gemini/401', 145, 'fatal', 'GEMINI_API_KEY'],
  ['gemini/usage-limit', 173, 'limit', 'daily quota'],
  ['gemini/context', 144, 'context', 'token count'],
  ['gemini/cut', 1, 'transient', 'terminated'],
])('%s, exit %d, is %s', (name, exitCode, kind, words) => {
  expect(readCapture(name, exitCode)).toMatchObject({
    trouble: { kind, message: expect.stringContaining(words) },
    statement: { outcome: 'unclear' },
  });
});

test.each([
  ['claude/usage-limit', 1, 1798907203],
  ['pi/usage-limit-openai', 0, 1798907714],
  ['opencode/usage-limit', 1, 1798907728],
])('%s names the second at which its limit ends', (name, exitCode, seconds) => {
  expect(readCapture(name, exitCode).trouble).toMatchObject({ kind: 'limit', resetsAt: seconds * 1000 });
});

test('a wait is counted from now', () => {
  const resetsAt = expect.closeTo(Date.now() + 3_600_000, -5);
  expect(readCapture('gemini/429-long', 173).trouble).toMatchObject({ kind: 'limit', resetsAt });
});

test('an agent that was killed still reports its tokens, and its cost is unknown', () => {
  const { usage, trouble, statement } = readCapture('claude/sigkill', undefined);

  expect(usage).toEqual({ tokens: 141 });
  expect([trouble, statement.outcome]).toEqual([undefined, 'unclear']);
});

describe('Qwen Code', () => {
  test('counts each token once', () => {
    expect(readCapture('qwen/write', 0)).toMatchObject({
      log: ['→ run_shell_command: echo x > a', 'Done.'],
      usage: { tokens: 240 },
      trouble: undefined,
      statement: { outcome: 'finished' },
    });
  });

  test("names a bad key once, and not as the model's words", () => {
    const { log, trouble } = readCapture('qwen/401', 1);
    expect(trouble).toEqual({ kind: 'fatal', message: expect.stringContaining('/auth') });
    expect(log.filter((line) => line.includes('401'))).toEqual([`! ${trouble!.message}`]);
  });
});
