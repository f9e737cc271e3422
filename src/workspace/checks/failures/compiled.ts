import { findAll, firstLine, joinNames, splitSections, sumMatches } from './text.js';
import type { Failure, FailureReader } from './types.js';

export const goTest: FailureReader = {
  command: /\bgo test\b|\bgotestsum\b/,
  read(text, commands) {
    if (/^no packages to (test|vet)$/m.test(text)) return { failures: [], foundNoTests: true, isComplete: true };
    const packages = findAll(text, /^(ok {2}|FAIL|\? {3})\t(\S+)(.*)$/gm);
    if (!packages.length) return undefined;
    const failures: Failure[] = [];
    let isComplete = !/^(panic|fatal error): |^exit status |^signal: /m.test(text);
    // A package's tests come before its verdict, but the verdict of one that did not build may come anywhere.
    let start = 0;
    for (const { 0: line, 1: verdict, 2: name, 3: rest = '', index } of packages) {
      if (/\[(build|setup) failed\]/.test(rest)) {
        failures.push({ id: `${name}${rest}`, message: rest.trim() });
        // Go runs no package at all when one of them cannot be loaded.
        isComplete &&= rest.includes('build');
        continue;
      }
      const tests = splitSections(text.slice(start, index), /^ *--- FAIL: (\S+) .*$/gm);
      start = index + line.length;
      if (verdict !== 'FAIL') continue;
      isComplete &&= tests.length > 0;
      for (const { match, body } of tests)
        if (!tests.some((other) => other.match[1]?.startsWith(`${match[1]}/`)))
          failures.push({ id: joinNames(name, match[1]), message: /^\n +(\S+\.go:\d+: .*)/.exec(body)?.[1] ?? '' });
    }
    // Go names the tests that pass only when it is verbose.
    const passed = /^=== RUN /m.test(text) ? findAll(text, /^ *--- PASS: /gm).length : undefined;
    const bails = commands.some((command) => /\s--?failfast\b/.test(command));
    return { failures, passed, isComplete: isComplete && !bails && !/^ *--- FAIL: /m.test(text.slice(start)) };
  },
};

export const cargo: FailureReader = {
  command: /\bcargo\b/,
  read(text, commands) {
    const targets = splitSections(text, /^ +(?:Running (?:unittests )?(\S+) \(.*?([^/]+)-\w+\)|(Doc-tests \S+))$/gm);
    const unbuilt = findAll(text, /^error: (could not compile `.*?`).*/gm);
    if (!targets.length && !unbuilt.length) return undefined;
    const tests = targets.flatMap(({ match: [, file, crate, docs], body }) => {
      const outputs = new Map(
        splitSections(body, /^---- (.*) stdout ----$/gm).map((each) => [each.match[1], each.body]),
      );
      const names = findAll(body, /^failures:\n((?: {4}.+\n)+)\ntest result/gm).flatMap(([, list = '']) =>
        list.trim().split(/\n +/),
      );
      return names.map((name) => ({
        id: joinNames(crate, file, docs, name.replace(/ \(line \d+\)/, '')),
        message: firstLine(outputs.get(name)?.replace(/^thread .* panicked at .*:$/m, '') ?? ''),
      }));
    });
    const results = findAll(text, /^test result: .*/gm).join('\n');
    const failedTargets = findAll(text, /^error: (?:doc)?test failed/gm).length;
    const goesOn =
      /^error: \d+ targets? failed/m.test(text) || commands.some((each) => each.includes('--no-fail-fast'));
    return {
      failures: [...tests, ...unbuilt.map(([message, id = '']) => ({ id, message }))],
      passed: targets.length ? sumMatches(results, /(\d+) passed/g) : undefined,
      isComplete:
        !unbuilt.length &&
        (goesOn || !failedTargets) &&
        failedTargets === findAll(results, /FAILED/g).length &&
        tests.length === sumMatches(results, /(\d+) failed/g),
    };
  },
};
