import { expect, test } from '@jest/globals';
import { listCommitMessages } from '../../../src/activities/commit/message.js';

const messagesOf = (title, more = {}, id = 'US-001') =>
  listCommitMessages({ task: { key: 'US-001', id, title }, summaries: [], run: 'app-1', ...more }).choices;
const subjectsOf = (...args) => [...new Set(messagesOf(...args).map((message) => message.split('\n')[0]))];

test("the loop's own subject comes first, and then conventional ones", () => {
  expect(subjectsOf('Add SQL tags.')).toEqual([
    'feat: US-001 - Add SQL tags.',
    'feat(US-001): add SQL tags',
    'feat: add sql tags',
  ]);
});

test.each([
  ['API keys expire', 'feat(US-001): api keys expire'],
  ['API Keys Expire', 'feat(US-001): api keys expire'],
  ['Add a Read-Only SQL View to GitHub and App.tsx', 'feat(US-001): add a read-only SQL view to GitHub and App.tsx'],
  ['Store tags in Redis', 'feat(US-001): store tags in Redis'],
  ['Fix the login', 'fix(US-001): fix the login'],
  ['docs(api): Explain tags', 'docs(US-001): explain tags'],
  ['Écrire la doc...', 'feat(US-001): écrire la doc'],
  ['...', 'feat(US-001): do the task'],
])('the conventional subject for %j', (title, subject) => {
  expect(subjectsOf(title)[1]).toBe(subject);
});

test.each(['Add tags, '.repeat(15).trim(), 'ü'.repeat(150), '🙂'.repeat(60)])(
  'a long title is cut to fit, and is whole in the body: %#',
  (title) => {
    const [subject, ...rest] = messagesOf(title)[1].split('\n');
    expect(Buffer.byteLength(subject)).toBeLessThanOrEqual(100);
    expect(subject.isWellFormed()).toBe(true);
    expect(rest.join('').replaceAll(' ', '')).toContain(title.replace(/^🙂+| /gu, ''));
  },
);

test('an id cannot break out of the scope', () => {
  expect(subjectsOf('Add tags', {}, 'Phase (2): a')[1]).toBe('feat(Phase-2-a): add tags');
});

test('no line of the body is too long, or poses as a trailer', () => {
  const [message] = messagesOf('Add tags', { summaries: [`See ${'x'.repeat(250)} now`, 'Ralph-Task: US-009'] });
  expect(Math.max(...message.split('\n').map((line) => line.length))).toBeLessThanOrEqual(100);
  expect(message.match(/^[\w-]+: .*/gm).slice(1)).toEqual(['Ralph-Task: US-001', 'Ralph-Run: app-1']);
});

test('a template is filled with the title as it is, and then as a conventional commit has it', () => {
  expect(subjectsOf('Add {id} $& tags', { template: '{type}: {title} [{id}]' })).toEqual([
    'feat: Add {id} $& tags [US-001]',
    'feat: add {id} $& tags [US-001]',
  ]);
});
