import { findAll, firstLine, joinNames, splitSections, sumMatches } from './text.js';
import type { Failure, FailureReader } from './types.js';

const DIRECTIVE = / # (TODO|SKIP)\b/i;

/** Follows the suites that enclose each line of an indented tree. */
class SuitePath {
  private suites: { depth: number; name: string }[] = [];

  above(indent: string): string[] {
    this.suites = this.suites.filter(({ depth }) => depth < indent.length);
    return this.suites.map(({ name }) => name);
  }

  open(indent: string, name: string): void {
    this.above(indent);
    this.suites.push({ depth: indent.length, name });
  }
}

/** A file that fails to load is reported as a test that is named after it. */
const toId = (file: string | undefined, names: string[]): string =>
  file && names.length === 1 && /\.[cm]?[jt]sx?$/.test(names[0] ?? '') && file.endsWith(names[0] ?? '')
    ? file
    : joinNames(file, ...names);

interface Listing {
  failures: Failure[];
  /** Includes the parents that failed only through a child, since the runner counts some of those. */
  marked: number;
}

function listTap(text: string): Listing {
  const path = new SuitePath();
  const listing: Listing = { failures: [], marked: 0 };
  for (const { match, body } of splitSections(text, /^( *)(# Subtest:|(?:not )?ok \d+(?: -)?) (.*)$/gm)) {
    const [, indent = '', mark = '', title = ''] = match;
    const name = title.replace(/\\([#\\])/g, '$1');
    if (mark.startsWith('#')) path.open(indent, name);
    if (!mark.startsWith('not') || DIRECTIVE.test(title)) continue;
    listing.marked++;
    if (/^ *failureType: 'subtestsFailed'/m.test(body)) continue;
    const file = /^ *location: '(.*):\d+:\d+'/m.exec(body)?.[1];
    const message = /^ *error: (?:\|-\s+)?(.*)/m.exec(body)?.[1]?.replace(/^(['"])(.*)\1$/, '$2') ?? '';
    listing.failures.push({ id: toId(file, [...path.above(indent), name]), message });
  }
  return listing;
}

/** The tree gives each test's suites, and the list after the counts gives its file. */
function listSpec(text: string): Listing {
  const path = new SuitePath();
  const marked: string[][] = [];
  const failures: Failure[] = [];
  let count = 0;
  for (const { match, body } of splitSections(text, /^(?:test at (.*):\d+:\d+\n)?( *)([▶✖]) (.*)$/gm)) {
    const [, file, indent = '', mark, title = ''] = match;
    const name = title.replace(/ \([\d.]+ms\)$/, '');
    if (mark === '▶') path.open(indent, name);
    else if (/ms\) # /.test(title) || title === 'failing tests:') continue;
    else if (file) {
      const index = marked.findIndex((names) => names.at(-1) === name);
      const names = index < 0 ? [name] : (marked.splice(index, 1)[0] ?? []);
      failures.push({ id: toId(file, names), message: firstLine(body) });
    } else {
      marked.push([...path.above(indent), name]);
      count++;
    }
  }
  return { failures, marked: count };
}

export const nodeTest: FailureReader = {
  command: /\b(node|tsx)\b.* --test\b|^(node|tsx) \S*test|\b(tape?|borp)\b/,
  read(text) {
    if (/^Could not find '.*'$/m.test(text)) return { failures: [], foundNoTests: true, isComplete: true };
    const starts = findAll(text, /^TAP version \d+$/gm).length;
    const summaries = findAll(text, /^[#ℹ] tests +\d+$/gm).length;
    if (!starts && !summaries) return undefined;
    const { failures, marked } = starts ? listTap(text) : listSpec(text);
    const failed = sumMatches(text, /^[#ℹ] (?:fail|cancelled) +(\d+)$/gm);
    return {
      failures,
      passed: sumMatches(text, /^[#ℹ] pass +(\d+)$/gm),
      foundNoTests: summaries > 0 && sumMatches(text, /^[#ℹ] tests +(\d+)$/gm) === 0,
      isComplete:
        summaries >= starts && marked >= failed && (failures.length > 0 || !failed) && !/^Bail out!/m.test(text),
    };
  },
};
