import { oneLine } from '../../lib/text.js';
import { isBuildOutput, isDependencyPath, joinPath } from '../path-rules.js';
import type { FileTree } from '../file-tree.js';
import { ASSERTION, findTestCases, type TestCase } from './cases.js';
import { findTestLanguage } from './languages.js';
import type { TaskChange } from './types.js';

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

async function readTestCases(tree: FileTree, paths: string[]): Promise<TestCase[]> {
  return (await Promise.all(paths.map(async (path) => findTestCases(path, await tree.text(path))))).flat();
}

/** The base's test files that earlier tasks took away, perhaps by moving them. */
async function departedFiles(base: FileTree, before: FileTree, folder = ''): Promise<string[]> {
  const [names, kept] = await Promise.all([base.names(folder), before.names(folder)]);
  const departed = names.filter((name) => !kept.includes(name)).map((name) => joinPath(folder, name));
  const folders = names.filter((name) => !name.includes('.') && !isDependencyPath(name) && !isBuildOutput(name));
  const below = await Promise.all(folders.map((name) => departedFiles(base, before, joinPath(folder, name))));
  return [...departed.filter(findTestLanguage), ...below.flat()];
}

function classifyHarm(old: TestCase, now: TestCase | undefined): string | undefined {
  if (!now) return 'Deleted';
  if (now.skips > old.skips) return 'Skipped';
  return now.code !== old.code && isEmptied(old, now) ? 'Emptied' : undefined;
}

const MOST_NAMES = 5;

function describe(harm: string, path: string, cases: TestCase[]): string {
  const names = cases.flatMap(({ name }) => (name === undefined ? [] : `"${oneLine(name, 80)}"`));
  const more = names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : '';
  return `${harm} tests in ${path}${names.length ? `: ${names.slice(0, MOST_NAMES).join(', ')}${more}` : ''}`;
}

/** A line for each file in which tests of the base were deleted, skipped or emptied. */
export async function harmedTests(change: TaskChange): Promise<string[]> {
  const paths = change.changed.filter(findTestLanguage);
  const [olds, news] = await Promise.all([readTestCases(change.before, paths), readTestCases(change.after, paths)]);
  const successors = pair(olds, news);
  const harmed = olds.filter((old) => classifyHarm(old, successors.get(old)));
  if (!harmed.length) return [];

  const homes = [...new Set(harmed.map(({ path }) => path))];
  const hasNewHome = (await Promise.all(homes.map((path) => change.base.text(path)))).includes(undefined);
  const originals = await readTestCases(change.base, [
    ...paths,
    ...(hasNewHome ? await departedFiles(change.base, change.before) : []),
  ]);
  const guarded = new Set(pair(originals, olds).values());

  return homes.flatMap((path) =>
    ['Deleted', 'Skipped', 'Emptied'].flatMap((harm) => {
      const cases = harmed.filter(
        (old) => old.path === path && guarded.has(old) && classifyHarm(old, successors.get(old)) === harm,
      );
      return cases.length ? describe(harm, path, cases) : [];
    }),
  );
}
