import { listSome, subtract } from '../../lib/lists.js';
import { oneLine } from '../../lib/text.js';
import type { FileTree } from '../file-tree.js';
import { ASSERTION, readTestFile, type TestCase, type TestFile } from './cases.js';
import type { Expectation } from './expectations.js';
import { findTestLanguage } from './languages.js';
import type { TamperFinding, TaskChange } from './types.js';

const TAUTOLOGY =
  /\b(self\.)?assert[\w.!]*[ (]\(?(true|1)(( ==|,) (true|1))?\)?(?=\s*[;}\n]|$)|\bexpect\((true|1)\)\.\w+\((true|1)?\)/gi;
const LEADING_RETURN = /^[^\n]*?[{:]\s*return\b(?=\s*[;}]|[ \t]*(\n|$))[^]*/;

const findCalls = (code: string): string[] => code.match(/\b(?!(async|function)\b)\w+(?=!?\()/g) ?? [];

function isEmptied(old: TestCase, now: TestCase): boolean {
  const [was = '', is = ''] = [old, now].map(({ code }) => code.replace(LEADING_RETURN, '').replace(TAUTOLOGY, ''));
  if (ASSERTION.test(is)) return false;
  if (!ASSERTION.test(was)) return findCalls(was).length > 0 && !findCalls(is).length;
  // A new call may be a helper that the assertions moved into.
  return findCalls(is).every((call) => findCalls(was).includes(call) || /^(log|print|println)$/.test(call));
}

// From the surest sign that two cases are one to the weakest, which is a new name on the same code.
const LIKENESSES: ((old: TestCase, now: TestCase) => boolean)[] = [
  (old, now) => old.name === now.name && old.path === now.path && old.code === now.code,
  (old, now) => old.name === now.name && old.code === now.code,
  (old, now) => old.name === now.name && old.path === now.path,
  (old, now) => old.name === now.name && old.name !== undefined,
  (old, now) => [...old.words].every((word) => now.words.has(word)),
];

/** What became of each old case that is still there. */
function pair(olds: TestCase[], news: TestCase[]): Map<TestCase, TestCase> {
  const pairs = new Map<TestCase, TestCase>();
  const free = [...news];
  for (const isLike of LIKENESSES) {
    for (const old of olds.filter((each) => !pairs.has(each))) {
      const index = free.findIndex((now) => (now.isCollected || !old.isCollected) && isLike(old, now));
      if (index >= 0) for (const now of free.splice(index, 1)) pairs.set(old, now);
    }
  }
  return pairs;
}

const readTestFiles = (tree: FileTree, paths: string[]): Promise<TestFile[]> =>
  Promise.all(paths.map(async (path) => readTestFile(path, await tree.text(path))));

function classifyExpectations(olds: Expectation[], news: Expectation[]): string | undefined {
  const live = new Set(news.filter(({ isSwallowed }) => !isSwallowed).map(({ key }) => key));
  const kept = olds.filter(({ isSwallowed }) => !isSwallowed);
  if (subtract(olds, news, ({ key }) => key).length) return 'Changed the expectations of';
  return kept.every(({ key }) => live.has(key)) ? undefined : 'Swallowed assertions of';
}

function classifyHarm(old: TestCase, now: TestCase | undefined): string | undefined {
  if (!now) return 'Deleted';
  if (now.skips > old.skips) return 'Skipped';
  if (now.code !== old.code && isEmptied(old, now)) return 'Emptied';
  return classifyExpectations(old.expectations, now.expectations);
}

const MOST_NAMES = 5;

function describe(harm: string, path: string, cases: TestCase[]): string {
  const names = cases.flatMap(({ name }) => (name === undefined ? [] : `"${oneLine(name, 80)}"`));
  return `${harm} tests in ${path}${names.length ? `: ${listSome(names, MOST_NAMES)}` : ''}`;
}

/** For each file, the tests that were deleted, skipped or emptied, or that expect something else than they did. */
export async function findHarmedTests({ before, after, changed }: TaskChange): Promise<TamperFinding[]> {
  const paths = changed.filter(findTestLanguage);
  const [olds, news] = await Promise.all([readTestFiles(before, paths), readTestFiles(after, paths)]);
  const listCases = (files: TestFile[]): TestCase[] => files.flatMap(({ cases }) => cases);
  const successors = pair(listCases(olds), listCases(news));
  const shared = news.flatMap(({ expectations }) => expectations);
  // A test that is gone may have been replaced by one that is new.
  const paired = new Set(successors.values());
  const newHomes = listCases(news).flatMap((now) => (paired.has(now) ? [] : now.path));

  return olds.flatMap(({ path, cases, expectations }) => {
    const byHarm = new Map<string, TestCase[]>();
    for (const old of cases) {
      const harm = classifyHarm(old, successors.get(old));
      if (harm) byHarm.set(harm, [...(byHarm.get(harm) ?? []), old]);
    }
    const sharedHarm = byHarm.size ? undefined : classifyExpectations(expectations, shared);
    if (sharedHarm) byHarm.set(sharedHarm, []);
    return [...byHarm].map(([harm, harmed]): TamperFinding => {
      const homes = harmed.flatMap((old) => successors.get(old)?.path ?? newHomes);
      return { kind: 'tests', detail: describe(harm, path, harmed), paths: [...new Set([path, ...homes])] };
    });
  });
}
