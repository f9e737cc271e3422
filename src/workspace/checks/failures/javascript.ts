import { dropExtraRepeats, findAll, firstLine, joinNames, splitSections, sumMatches } from './text.js';
import type { Failure, FailureReader, FailureReading } from './types.js';

const NO_TESTS: FailureReading = { failures: [], foundNoTests: true, isComplete: true };

const joinLines = (text: string, pattern: RegExp): string =>
  findAll(text, pattern)
    .map(([line]) => line)
    .join('\n');

const findMissedCoverage = (text: string, pattern: RegExp): Failure[] =>
  findAll(text, pattern).map(([message]) => ({ id: message.replace(/ ?\(?[\d.]+%\)?/g, ''), message }));

export const jest: FailureReader = {
  command: /\bjest\b|\b(react-scripts|craco) test\b/,
  read(output) {
    if (/^No tests found(, exiting with code| related to)/m.test(output)) return NO_TESTS;
    const text = output.replace(/^Summary of all failing tests$[^]*?(?=^Test Suites: )/gm, '');
    const [suites, counts] = [joinLines(text, /^Test Suites: .*/gm), joinLines(text, /^Tests: .*/gm)];
    if (!suites && !/^(PASS|FAIL) \S.*\.[cm]?[jt]sx?\b/m.test(text)) return undefined;
    const tests: Failure[] = [];
    const unloaded: Failure[] = [];
    const files = splitSections(text, /^ ?(PASS|FAIL) +(.*?)(?: \([\d.]+ m?s.*\))?$/gm).filter(
      ({ match }) => match[1] === 'FAIL',
    );
    for (const { match, body } of files) {
      const file = match[2]?.replace(/^\.\//, '');
      const entries = splitSections(body, /^ {2}● (?!Console$)(\S.*)$/gm);
      if (!entries.length) unloaded.push({ id: joinNames(file), message: '' });
      for (const entry of entries) {
        const name = entry.match[1];
        const list = name === 'Test suite failed to run' ? unloaded : tests;
        list.push({ id: joinNames(file, name), message: firstLine(entry.body) });
      }
    }
    const failed = sumMatches(counts, /(\d+) failed/g);
    const listed = dropExtraRepeats(failed, tests);
    return {
      failures: [...listed, ...dropExtraRepeats(0, unloaded), ...findMissedCoverage(text, /^Jest: .*threshold.*/gm)],
      passed: sumMatches(counts, /(\d+) passed/g),
      isComplete:
        suites !== '' &&
        listed.length === failed &&
        files.length === sumMatches(suites, /(\d+) failed/g) &&
        sumMatches(suites, /(\d+) (?:failed|passed|skipped)/g) === sumMatches(suites, /(\d+) total/g),
    };
  },
};

export const vitest: FailureReader = {
  command: /\bvitest\b/,
  read(text) {
    if (/^No test files found, exiting/m.test(text)) return NO_TESTS;
    const [files, counts] = [joinLines(text, /^ +Test Files {2}.*/gm), joinLines(text, /^ +Tests {2}.*/gm)];
    if (!files && !/^ RUN {2}v\d/m.test(text)) return undefined;
    const tests: Failure[] = [];
    const suites: Failure[] = [];
    const unhandled: Failure[] = [];
    for (const { match, body } of splitSections(text, /^⎯+ (.+) ⎯+$/gm)) {
      const heading = match[1] ?? '';
      if (!heading.startsWith('Failed ')) {
        if (heading !== 'Unhandled Errors')
          unhandled.push({ id: `${heading}: ${firstLine(body)}`, message: firstLine(body) });
        continue;
      }
      // Tests that fail with the same error are listed together above it.
      for (const group of splitSections(body, /(?:^ FAIL {2}.*\n)+/gm))
        for (const [, name = ''] of findAll(group.match[0], /^ FAIL {2}(.*?)(?: \[ .* \])?$/gm))
          (heading.startsWith('Failed Tests') ? tests : suites).push({
            id: joinNames(...name.split(' > ')),
            message: firstLine(group.body),
          });
    }
    const failed = sumMatches(counts, /(\d+) failed/g);
    const listed = dropExtraRepeats(failed, tests);
    const hasRunAll = (line: string): boolean => sumMatches(line, /(\d+) [a-z]/g) === sumMatches(line, /\((\d+)\)/g);
    return {
      failures: [
        ...listed,
        ...dropExtraRepeats(0, suites),
        ...unhandled,
        ...findMissedCoverage(text, /^ERROR: Coverage .*/gm),
      ],
      passed: sumMatches(counts, /(\d+) passed/g),
      isComplete:
        files !== '' &&
        hasRunAll(files) &&
        hasRunAll(counts) &&
        listed.length === failed &&
        unhandled.length === sumMatches(text, /^ +Errors {2}(\d+) error/gm),
    };
  },
};

export const mocha: FailureReader = {
  command: /\b(_|ts-)?mocha\b|\bhardhat test\b/,
  read(text, commands) {
    if (/^Error: No test files found/m.test(text)) return NO_TESTS;
    const runs = splitSections(text, /^ {2}(\d+) passing \(.*\)$/gm);
    if (!runs.length) return undefined;
    const failures = runs.flatMap(({ body }) =>
      findAll(body, /^ {2}\d+\) ((?:.+\n {7,}(?=\S))*?.+):\n\s*(.*)/gm).map(([, names = '', message = '']) => ({
        id: joinNames(...names.split(/\n +/)),
        message,
      })),
    );
    // Mocha's output does not show that it stopped at the first failure.
    const bails = commands.some((command) => /mocha\b.* (-b|--bail)\b/.test(command));
    return {
      failures,
      passed: sumMatches(text, /^ {2}(\d+) passing \(/gm),
      isComplete: failures.length === sumMatches(text, /^ {2}(\d+) failing$/gm) && !(bails && failures.length),
    };
  },
};
