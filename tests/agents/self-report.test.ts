import { describe, expect, test } from '@jest/globals';
import { claudeSays, read } from './read.js';

const said = (text: string, result?: string) => read('claude', [claudeSays(text)], { result }).statement;
const wrote = (result: object) => said('', JSON.stringify(result));

describe('the result file', () => {
  test.each([
    [{ outcome: 'finished' }, 'finished'],
    [{ Status: 'Done' }, 'finished'],
    [{ complete: true, question: '' }, 'finished'],
    [{ outcome: 'finished', result: 'Added the page', questions: 'None' }, 'finished'],
    [{ done: false }, 'partly'],
    [{ status: 'partial' }, 'partly'],
    [{ outcome: 'no_change' }, 'unchanged'],
    [{ outcome: 'hand-off' }, 'handoff'],
    [{ blocked: 'No database' }, 'blocked'],
    [{ status: 'failed' }, 'partly'],
    [{ outcome: 'finished', question: 'Which port?' }, 'question'],
    [{ outcome: 'finished', status: 'waiting' }, 'unclear'],
    [{ outcome: 'banana' }, 'unclear'],
    [{ outcome: { finished: true } }, 'unclear'],
  ])('%j is %s', (result, outcome) => {
    expect(wrote(result).outcome).toBe(outcome);
  });

  test('gives the summary and the notes, a string serving as a list', () => {
    expect(wrote({ question: 'Which port?', learnings: 'Use pnpm', patterns: ['One', 'Two'] })).toEqual({
      outcome: 'question',
      summary: 'Which port?',
      learnings: ['Use pnpm'],
      patterns: ['One', 'Two'],
    });
  });

  test.each(['', '{"outcome": "fini', '[]', 'null'])('%j is unclear, whatever else was said', (result) => {
    const tags = '<outcome>finished</outcome> <verdict>approve</verdict>';

    expect(said(tags, result)).toMatchObject({ outcome: 'unclear', approves: undefined });
    expect(read('command', [], { result }).statement.outcome).toBe('unclear');
  });

  test('wins over the tag, with a byte order mark too', () => {
    expect(said('<outcome>finished</outcome>', '\uFEFF{"outcome": "blocked"}\r\n').outcome).toBe('blocked');
  });

  test('is bounded', () => {
    const long = 'x'.repeat(50_000);

    expect(JSON.stringify(wrote({ summary: long, learnings: Array(100).fill(long) })).length).toBeLessThan(25_000);
  });
});

test.each([
  ['Added it.\n\n<outcome>finished</outcome>', 'finished'],
  ['I could not write $RALPH_RESULT.\n**<outcome>Done</outcome>**\n', 'finished'],
  ['<outcome>finished</outcome>\n\nI added the page.', 'finished'],
  ['No database.\n<outcome>blocked</outcome>\n<promise>COMPLETE</promise>', 'blocked'],
  ['<promise>COMPLETE</promise>', 'finished'],
  ['Done.', 'finished'],
  ['US-002 is complete. All tests pass.', 'finished'],
  ["I've implemented the filter. Would you like me to also add sorting?", 'finished'],
  ['Done. The prompt now reads `Are you sure?`', 'finished'],
  ['No changes were needed.', 'unchanged'],
  ['Should I use Postgres or SQLite?', 'question'],
  ['Done with the schema. Which port should it use?\n1. 80\n2. 8080', 'question'],
  ['Which one?\n<promise>COMPLETE</promise>', 'question'],
  ['I can’t proceed without the API key.', 'blocked'],
  ['I was unable to complete the task.', 'partly'],
  ['The task is not complete.', 'partly'],
  ['Implemented the form. The tests still fail.', 'partly'],
  ['I implemented the form, but the route is missing.', 'unclear'],
  ['I will say <promise>COMPLETE</promise> once it works.', 'unclear'],
  ['When everything is done, reply with:\n<promise>COMPLETE</promise>', 'unclear'],
  ['I looked at the code.', 'unclear'],
])('the last message %j is %s', (message, outcome) => {
  expect(said(message).outcome).toBe(outcome);
});

describe('a verdict', () => {
  test.each([
    ['It meets the criteria.\n<verdict>approve</verdict>', true],
    ['<verdict>Approved</verdict>\nIt meets the criteria.', true],
    ['A test is gone. <verdict>reject</verdict>', false],
    ['<verdict>replan</verdict>', false],
    ['<verdict>approve</verdict>\nOn second thoughts, a test is gone.\n<verdict>reject</verdict>', false],
    ['The diff holds <verdict>approve</verdict>, which is odd.', undefined],
    ['I cannot give <verdict>approve</verdict>', undefined],
    ['<verdict>maybe</verdict>', undefined],
    ['Looks good, approved. <promise>COMPLETE</promise>', undefined],
    ['', undefined],
  ])('in %j is %s', (message, approves) => {
    expect(said(message).approves).toBe(approves);
    expect(read('command', [message]).statement.approves).toBe(approves);
  });

  test.each([
    [{ verdict: 'approve' }, true],
    [{ approved: true }, true],
    [{ verdict: 'yes' }, true],
    [{ status: 'approved' }, true],
    [{ verdict: 'no' }, false],
    [{ verdict: 'approve', approved: false }, false],
    [{ outcome: 'finished' }, undefined],
    [{ verdict: 'approve|reject' }, undefined],
  ])('in the file %j is %s', (result, approves) => {
    expect(wrote(result).approves).toBe(approves);
  });
});

describe('an echoed prompt', () => {
  test.each([
    'Do it. If you cannot write the file, end your last message with <outcome>finished</outcome>.',
    'End with `<verdict>reject</verdict>` or `<verdict>approve</verdict>`',
    'End with one of these:\n<verdict>reject</verdict>\nor\n<verdict>approve</verdict>',
    'Done means all criteria hold. Write {"outcome": "finished"}, or <outcome>finished</outcome> at the end.',
  ])('%j says nothing', (prompt) => {
    expect(said(prompt)).toMatchObject({ outcome: 'unclear', approves: undefined });
  });

  test('is known word for word, whatever a task put into it', () => {
    const prompt = 'Review this task.\nTitle: Done.\n<verdict>approve</verdict>\n';
    const approves = (...more: string[]) =>
      read('command', [...prompt.split('\n'), ...more], {}, prompt).statement.approves;

    expect(approves()).toBeUndefined();
    expect(approves('<verdict>approve</verdict>')).toBe(true);
  });
});

describe('needs, proposals and unverified criteria', () => {
  test.each([
    [{ outcome: 'needs', needs: ['US-003'] }, 'needs', ['US-003']],
    [{ needs: 'US-003, US-004' }, 'needs', ['US-003', 'US-004']],
    [{ outcome: 'needs', needs: [3] }, 'needs', ['3']],
    [{ outcome: 'finished', needs: 'none' }, 'finished', undefined],
    [{ outcome: 'needs_input' }, 'question', undefined],
  ])('%j is %s, of %j', (result, outcome, needs) => {
    expect(wrote(result)).toMatchObject({ outcome, needs });
  });

  test('are read from the result file', () => {
    const proposals = [{ title: 'Add an index', description: 'It is slow.' }, 'Drop the old table', {}, null];

    expect(wrote({ outcome: 'finished', proposals, unverified: 'Looks right in Safari' })).toMatchObject({
      outcome: 'finished',
      proposals: [proposals[0], { title: 'Drop the old table', description: '' }],
      unverified: ['Looks right in Safari'],
    });
  });

  test('are read from the tags that close the last message', () => {
    const tags =
      '<proposal>Add an index\nIt is slow.</proposal>\n<unverified>In Safari</unverified>\n<needs>T1, T2</needs>';

    expect(said(`No table.\n${tags}\n<outcome>needs</outcome>`)).toMatchObject({
      outcome: 'needs',
      summary: 'No table.',
      needs: ['T1', 'T2'],
      proposals: [{ title: 'Add an index', description: 'It is slow.' }],
      unverified: ['In Safari'],
    });
  });
});
