import { findAll, splitSections, sumMatches } from './text.js';
import type { FailureReader } from './types.js';

const PYTEST_SUMMARY = /^(?:=+ )?(no tests ran|\d+ [a-z ]+(?:, \d+ [a-z ]+)*) in [\d.]+s\b/gm;
// A test's parameters, in brackets, may hold the dash that otherwise comes before the message.
const PYTEST_FAILURE = /^(?:FAILED|ERROR|SUBFAIL\w*(?:\(.*?\)|\[.*?\])*) ([^[\n]+?(?:\[.*?\])?)(?: - (.*))?$/gm;

export const pytest: FailureReader = {
  command: /\bpytest\b/,
  read(text) {
    const summaries = findAll(text, PYTEST_SUMMARY).map(([, counts]) => counts);
    const starts = findAll(text, /^=+ test session starts =+$/gm).length;
    if (!summaries.length && !starts) return undefined;
    const failures = splitSections(text, /^=+ (.*) =+$/gm)
      .filter(({ match }) => match[1] === 'short test summary info')
      .flatMap(({ body }) => findAll(body, PYTEST_FAILURE))
      .map(([, id = '', message = '']) => ({ id, message }));
    const counts = summaries.join('\n');
    const hasStopped = /^!{3,} .* !{3,}$|^INTERNALERROR>|^ERROR: /m.test(text);
    const coverage = /^FAIL Required test coverage.*/m.exec(text)?.[0];
    return {
      failures: coverage ? [...failures, { id: 'Required test coverage', message: coverage }] : failures,
      passed: sumMatches(counts, /(\d+) passed/g),
      foundNoTests: counts === 'no tests ran',
      isComplete:
        summaries.length >= starts && !hasStopped && failures.length === sumMatches(counts, /(\d+) (?:failed|error)/g),
    };
  },
};

export const unittest: FailureReader = {
  command: /\bunittest\b|\bmanage\.py test\b/,
  read(text, commands) {
    if (!/^Ran \d+ tests? in /m.test(text)) return undefined;
    const failures = splitSections(text, /^={70}\n(?:FAIL|ERROR|UNEXPECTED SUCCESS): (.*)$/gm).map(
      ({ match, body }) => ({
        id: match[1] ?? '',
        message: findAll(body, /^[\w.]+(?:Error|Exception)\b.*/gm).at(-1)?.[0] ?? '',
      }),
    );
    const verdicts = findAll(text, /^(?:FAILED|OK) \(.*\)$/gm).join('\n');
    const failed = sumMatches(verdicts, /(?:\(|, )(?:failures|errors|unexpected successes)=(\d+)/g);
    const ran = sumMatches(text, /^Ran (\d+) tests? in /gm);
    const bails = commands.some((command) => unittest.command.test(command) && / (-f|--failfast)\b/.test(command));
    return {
      failures,
      passed: Math.max(0, ran - failed - sumMatches(verdicts, /skipped=(\d+)/g)),
      foundNoTests: ran === 0,
      isComplete: failures.length === failed && !(bails && failed),
    };
  },
};
