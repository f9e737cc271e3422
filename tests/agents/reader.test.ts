import { describe, expect, test } from '@jest/globals';
import { createReader } from '../../src/agents/output/reader.js';
import { claudeSays, read } from './read.js';

const LIMIT = "You've hit your usage limit · resets 4pm (UTC). 429 Too Many Requests";
const assistant = (...content: object[]) => ({ type: 'assistant', message: { content } });

describe('an agent command', () => {
  test('is finished when it exits 0, whatever it prints', () => {
    expect(read('command', [LIMIT, 'Shall I?'])).toMatchObject({
      log: [LIMIT, 'Shall I?'],
      usage: {},
      trouble: undefined,
      statement: { outcome: 'finished' },
    });
  });

  test('that exits 1 shows its last output, and is at no limit', () => {
    const { trouble, statement } = read('command', [LIMIT], { exitCode: 1, stderrTail: 'it broke\n' });

    expect(trouble).toEqual({ kind: 'error', message: `The agent exited with code 1:\n${LIMIT}\nit broke` });
    expect(statement.outcome).toBe('unclear');
  });

  test('that was killed has not finished', () => {
    expect(read('command', ['Done.'], { exitCode: undefined }).statement.outcome).toBe('unclear');
  });

  test('may report its usage', () => {
    expect(read('command', [], { result: '{"costUsd": 0.25, "tokens": 900}' })).toMatchObject({
      usage: { costUsd: 0.25, tokens: 900 },
      statement: { outcome: 'finished' },
    });
    expect(read('command', [], { result: '{"costUsd": -5, "tokens": "many"}' }).usage).toEqual({});
  });

  test('keeps only the last megabyte of what it prints', () => {
    const reader = createReader('command');
    const line = 'x'.repeat(100_000);
    // More than one string can hold.
    for (let count = 0; count < 6000; count++) reader.read(line);
    reader.read('the end');
    const { finalText, statement } = reader.finish({ exitCode: 0, stderrTail: '' });

    expect([finalText.length, finalText.slice(-7)]).toEqual([999_999, 'the end']);
    expect(statement.summary.length).toBeLessThanOrEqual(4000);
  });
});

describe('a known tool', () => {
  test('is at no limit when a file or the model mentions one', () => {
    const toolResult = { type: 'user', message: { content: [{ type: 'tool_result', content: LIMIT }] } };
    const healthy = { type: 'rate_limit_event', rate_limit_info: { status: 'allowed', resetsAt: 1798907203 } };

    expect(read('claude', [healthy, toolResult, claudeSays(`Done. It now shows: ${LIMIT}`)]).trouble).toBeUndefined();
    expect(read('claude', [assistant({ type: 'text', text: LIMIT })], { exitCode: 1 }).trouble?.kind).toBe('error');
    expect(read('claude', [claudeSays(LIMIT, { is_error: true, terminal_reason: 'completed' })]).trouble?.kind).toBe(
      'error',
    );
  });

  test.each(['claude', 'amp', 'codex', 'pi', 'opencode', 'gemini'])('%s survives lines of any shape', (tool) => {
    const types = ['assistant', 'message', 'message_end', 'item.completed', 'text', 'tool_use', 'step_finish', 'new'];
    const lines = ['{"torn', 'null', '{}', ...types.map((type) => ({ type, role: 'assistant', part: { text: 5 } }))];

    expect(read(tool, lines)).toMatchObject({ finalText: '', statement: { outcome: 'unclear' } });
  });

  test('that cannot start gives the cause from stderr', () => {
    const { trouble } = read('pi', [], { exitCode: 1, stderrTail: 'Error: Model "nope/nope" not found.' });

    expect(trouble).toMatchObject({ kind: 'fatal', message: expect.stringContaining('nope/nope') });
  });

  test('that is cut off has had no last word, but its result file counts', () => {
    const lines = [assistant({ type: 'text', text: 'Done. <outcome>finished</outcome>' })];

    expect(read('claude', lines, { exitCode: undefined }).statement.outcome).toBe('unclear');
    expect(read('claude', lines, { exitCode: undefined, result: '{"done":true}' }).statement.outcome).toBe('finished');
  });

  test('has no cost, not a cost of 0, when its model has no price', () => {
    const step = { type: 'step_finish', part: { reason: 'stop', cost: 0, tokens: { input: 9 } } };

    expect(read('opencode', [step]).usage).toEqual({ tokens: 9 });
  });

  test("Amp's documented events are read", () => {
    const work = [
      { type: 'user', message: { content: [] } },
      assistant({ type: 'tool_use', name: 'Bash', input: { cmd: 'ls' } }),
    ];
    const failure = { type: 'result', is_error: true, subtype: 'error_during_execution', error: 'Out of credits' };

    expect(read('amp', [...work, claudeSays('Done.')]).log).toEqual(['→ Bash: ls', 'Done.']);
    expect(read('amp', [...work, failure], { exitCode: 1 }).trouble?.kind).toBe('fatal');
  });
});

describe('denied permissions', () => {
  type Call = [string, object];
  const edit: Call = ['Edit', { file_path: 'app.js' }];
  const shell = (command: string): Call => ['Bash', { command }];
  const troubleAfter = (allowed: Call[], denied: Call[]) =>
    read('claude', [
      ...[...allowed, ...denied].map(([name, input]) => assistant({ type: 'tool_use', name, input })),
      claudeSays('Done.', { permission_denials: denied.map(([tool_name, tool_input]) => ({ tool_name, tool_input })) }),
    ]).trouble;

  test('stop the run when no write got through', () => {
    expect(troubleAfter([shell('ls 2>&1 >/dev/null')], [edit])).toMatchObject({
      kind: 'fatal',
      message: expect.stringContaining('Edit: app.js'),
    });
  });

  test('do no harm when one did, or when none was refused', () => {
    expect(troubleAfter([edit], [shell('git commit -m x')])).toBeUndefined();
    expect(troubleAfter([], [shell('curl example.com')])).toBeUndefined();
  });
});
