import { findAll, splitSections, sumMatches, toDiagnostic } from './text.js';
import type { Failure, FailureReader } from './types.js';

const TSC_ERROR = /^(?:(\S.*?)(?:\(\d+,\d+\):|:\d+:\d+ -) )?error (TS\d+: .*)$/gm;
const TSC_SYNTAX_ERROR = /^TS(1[01]\d\d|138[12]|143[45]|170\d\d):/;

export const tsc: FailureReader = {
  command: /\b(tsc|tsgo|vue-tsc)\b|\bnux[it] typecheck\b/,
  read(text) {
    const errors = findAll(text, TSC_ERROR);
    if (!errors.length) return undefined;
    // With a fault of syntax or of its settings, tsc does not go on to the types.
    const hasCheckedTypes = errors.some(
      ([, file, message = '']) => file && !file.endsWith('.json') && !TSC_SYNTAX_ERROR.test(message),
    );
    return {
      failures: errors.map(([, file = 'tsc', message = '']) =>
        toDiagnostic(file, message.replace(/\d+ more\b/g, 'more')),
      ),
      isComplete: hasCheckedTypes,
    };
  },
};

export const eslint: FailureReader = {
  command: /\beslint\b|\b(next|expo|ng|vue-cli-service) lint\b/,
  read(text, commands) {
    const problems = splitSections(text, /^(\S.*\.\w+)$(?=\n *\d+:\d+ )/gm).flatMap(({ match: [, file = ''], body }) =>
      findAll(body, /^ *\d+:\d+ +(error|warning):? +(.*)$/gim).map(([, level = '', message = '']) => ({
        isError: level.toLowerCase() === 'error',
        failure: toDiagnostic(file, message),
      })),
    );
    if (!problems.length) return undefined;
    const countsWarnings = /too many warnings/.test(text) || commands.some((each) => each.includes('--max-warnings'));
    const total = sumMatches(text, /^✖ (\d+) problems? \(/gm);
    // `next lint` writes the same problems with no count, and ends with this advice.
    const hasEnded = total ? total === problems.length : /Need to disable some ESLint rules/.test(text);
    return {
      failures: problems.filter(({ isError }) => isError || countsWarnings).map(({ failure }) => failure),
      isComplete: hasEnded && !/^Failed to compile/m.test(text),
    };
  },
};

export const biome: FailureReader = {
  command: /\b(biome|ultracite)\b/,
  read(text) {
    if (!/^Checked \d+ files? in /m.test(text)) return undefined;
    const failures = splitSections(text, /^(?:(\S+?)(?::\d+:\d+)? )?([\w/]+) +(?:FIXABLE +)?━+$/gm).flatMap(
      ({ match: [, file, rule], body }) => {
        const message = /^\s*[×✖] (.*)/.exec(body)?.[1];
        return file && message ? toDiagnostic(file, `${rule} ${message}`) : [];
      },
    );
    // Biome shows only the first 20 by default.
    return { failures, isComplete: failures.length === sumMatches(text, /^Found (\d+) errors?\.$/gm) };
  },
};

export const prettier: FailureReader = {
  command: /\bprettier\b/,
  read(text) {
    if (!/^Checking formatting\.\.\.$/m.test(text)) return undefined;
    const unformatted = findAll(text, /^\[warn\] (?!Code style issues|Ignored unknown)(.*)$/gm);
    const unparsed = findAll(text, /^\[error\] (\S.*?): (\w*Error: .*)$/gm);
    return {
      failures: [
        ...unformatted.map(([, file = '']) => toDiagnostic(file, 'not formatted')),
        ...unparsed.map(([, file = '', message = '']) => toDiagnostic(file, message)),
      ],
      isComplete: /^(\[warn\] Code style issues|Error occurred when checking|All matched files)/m.test(text),
    };
  },
};

const FILE = String.raw`((?:[\w@./[(][^\s:]*)?\.[A-Za-z]\w*)`;
const ON_ONE_LINE = new RegExp(String.raw`^${FILE}:\d+(?::\d+:?|:(?= (?:fatal )?error\b)) (\S.*)$`, 'gm');
const WITHOUT_COLUMN = new RegExp(String.raw`^${FILE}:\d+:? (\S.*)$`, 'gm');
// As rustc and Ruff write it: the message, and under it an arrow to the place.
const WITH_ARROW = /^(\S.*)\n *--> (.+?):\d+:\d+$/gm;
const NOT_A_FAULT = /^(note|help|info|\w*warning)\b|^- error TS|━$/i;
const CUT_SHORT = /errors prevented further checking|too many errors|compilation terminated/;

const toFailures = (found: (string | undefined)[][]): Failure[] =>
  found.flatMap(([file = '', message = '']) =>
    NOT_A_FAULT.test(message) ? [] : toDiagnostic(file, message.replace('[*] ', '')),
  );

/** Ruff, mypy, go vet, compilers, and any other tool that writes a file, a line and a message. */
export const located: FailureReader = {
  command: /\b(ruff|mypy|flake8|pylint|black|go (vet|build)|staticcheck)\b/,
  read(text) {
    const failures = toFailures([
      ...findAll(text, ON_ONE_LINE).map(([, file, message]) => [file, message]),
      ...findAll(text, WITH_ARROW).map(([, message, file]) => [file, message]),
      ...findAll(text, /^would reformat:? (.*)$/gim).map(([, file]) => [file, 'not formatted']),
    ]);
    if (!failures.length) return undefined;
    const count = sumMatches(text, /^Found (\d+) errors?\b/gm);
    return { failures, isComplete: failures.length >= count && !CUT_SHORT.test(text) };
  },
};

/** Stack traces have this form too, so it is read only where nothing else was. */
export const looselyLocated: FailureReader = {
  command: located.command,
  read(text) {
    const failures = toFailures(findAll(text, WITHOUT_COLUMN).map(([, file, message]) => [file, message]));
    return failures.length ? { failures, isComplete: true } : undefined;
  },
};
