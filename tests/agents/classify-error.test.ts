import { expect, test } from '@jest/globals';
import { resetTime } from '../../src/agents/output/reset-time.js';
import { classifyError } from '../../src/agents/output/classify-error.js';

const NOW = Date.parse('2027-01-02T14:30:00Z');

test.each([
  ['Claude AI usage limit reached|1798907203', '2027-01-02T16:26:43Z'],
  ['try again in 5 days 22 hours 11 minutes.', '2027-01-08T12:41:00Z'],
  ['Your quota will reset after 1h2m3s.', '2027-01-02T15:32:03Z'],
  ['resets 4:26pm (UTC)', '2027-01-02T16:27:00Z'],
  ['resets 2pm (Asia/Shanghai)', '2027-01-03T06:01:00Z'],
  ['resets 12am (Asia/Kolkata)', '2027-01-02T18:31:00Z'],
  ['resets Aug 4 at 11pm (America/New_York)', '2027-08-05T03:01:00Z'],
  ['resets Mon 12:00am (UTC)', '2027-01-04T00:01:00Z'],
  ['resets Saturday at 9am (UTC)', '2027-01-09T09:01:00Z'],
  ['resets Sat, Jan 9, 2am (UTC)', '2027-01-09T02:01:00Z'],
  ['resets 2:10pm (UTC)', undefined],
  ['resets 4pm (Nowhere/Land)', undefined],
  ['Please try again later.', undefined],
])('%j ends at %s', (message, time) => {
  expect(resetTime(message, NOW)).toBe(time && Date.parse(time));
});

test('a time with no zone is local', () => {
  expect(resetTime('or try again at Jan 5th, 2027 11:33 PM.', NOW)).toBe(new Date(2027, 0, 5, 23, 34).getTime());
});

test("a date in January, given in December, is next year's", () => {
  expect(resetTime('resets Jan 2, 2am (UTC)', Date.parse('2027-12-30'))).toBe(Date.parse('2028-01-02T02:01:00Z'));
});

test.each([
  ['You’ve hit your usage limit. Purchase more credits or try again at 4:27 PM.', 'limit'],
  ["You've hit your Opus limit", 'limit'],
  ["You're out of extra usage", 'limit'],
  ['429 You exceeded your current quota, please check your plan and billing details.', 'fatal'],
  ['You exceeded your current quota. See https://ai.google.dev/gemini-api/docs/rate-limits', 'limit'],
  ['400 the request exceeds the available context size', 'context'],
  ['You hit your spend cap set in your workspace. Increase your spend cap to continue.', 'fatal'],
  ['To use Codex with your ChatGPT plan, upgrade to Plus.', 'fatal'],
  ['Connection failed: error sending request', 'transient'],
  ['Error while reading the server response: error decoding response body', 'transient'],
  ['Connection error.', 'transient'],
  ['TypeError: x is not a function\n    at main (cli.js:429:500)', 'error'],
])('%j is %s', (message, kind) => {
  expect(classifyError({ message }, 'Sign in.').kind).toBe(kind);
});
