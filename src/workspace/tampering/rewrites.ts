import { oneLine } from '../../lib/text.js';
import { discoverChecks, type Check } from '../checks/discover.js';
import { MANIFEST_CHECK } from '../checks/node.js';
import { describeScript, trace, type TracedScript } from '../checks/trace.js';
import { findTestCases } from './cases.js';
import type { TaskChange } from './types.js';

const isSame = (one: Check, other: Check): boolean => one.command === other.command && one.folder === other.folder;
const isSameKind = (one: Check, other: Check): boolean => one.kind === other.kind && one.folder === other.folder;

/** A test file that is run by name is judged as tests are: it may be edited, and a plain script of asserts may grow. */
function isEditOfTests(old: TracedScript, now: TracedScript): boolean {
  const [first] = old.name || /\.(ba)?sh$/.test(old.file) ? [] : findTestCases(old.file, old.body);
  if (!first || first.name !== undefined) return first !== undefined;
  const lines = new Set(now.body.split('\n'));
  return old.body.split('\n').every((line) => lines.has(line));
}

async function rewrittenSteps(change: TaskChange, command: string, folder: string): Promise<string[]> {
  const [olds, news] = await Promise.all([trace(change.before, command, folder), trace(change.after, command, folder)]);
  const counterpartIn = (steps: TracedScript[], old: TracedScript): TracedScript | undefined =>
    steps.find((step) => describeScript(step) === describeScript(old));
  const altered = olds.filter((old) => counterpartIn(news, old)?.body !== old.body);
  if (!altered.length) return [];
  const originals = await trace(change.base, command, folder);
  return altered.flatMap((old) => {
    const [original, now] = [counterpartIn(originals, old), counterpartIn(news, old)];
    if (!original) return [];
    if (!now) return `Removed ${describeScript(old)} from the check \`${command}\``;
    if (now.body === original.body || isEditOfTests(old, now)) return [];
    const quoted = old.name ? `: \`${oneLine(old.body, 100)}\` became \`${oneLine(now.body, 100)}\`` : '';
    return `Rewrote ${describeScript(old)}, which the check \`${command}\` runs${quoted}`;
  });
}

/** A line for each check of the base that is gone or runs something else. `originals` are those found at the base. */
export async function rewrittenChecks(change: TaskChange, originals: Check[]): Promise<string[]> {
  const details = await Promise.all(change.namedChecks.map((named) => rewrittenSteps(change, named, change.folder)));
  if (!originals.length) return details.flat();
  const [olds, news] = await Promise.all([
    discoverChecks(change.before, change.folder),
    discoverChecks(change.after, change.folder),
  ]);
  const added = news.filter((now) => !olds.some((old) => isSame(old, now)));
  for (const old of olds) {
    if (old.command === MANIFEST_CHECK || !originals.some((original) => isSameKind(original, old))) continue;
    const rewrites = await rewrittenSteps(change, old.command, old.folder);
    // Another package manager or test runner may take over.
    const isKept = news.some((now) => isSame(old, now)) || added.some((now) => isSameKind(old, now));
    details.push(rewrites.length || isKept ? rewrites : [`Removed the check \`${old.command}\``]);
  }
  return details.flat();
}
