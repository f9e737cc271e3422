import { oneLine } from '../../lib/text.js';
import { discoverChecks } from '../checks/discover.js';
import { MANIFEST_CHECK } from '../checks/node.js';
import { describeScript, isShellScript, trace, type TracedScript } from '../checks/trace.js';
import type { Check } from '../checks/types.js';
import { findTestCases } from './cases.js';
import { isAsStrict } from './stricter.js';
import type { TamperFinding, TaskChange } from './types.js';

// A check may run the product itself, as in `node main.js`. Only its name tells that from a script which judges.
const JUDGES =
  /(?<![a-z])(tests?|specs?|checks?|verify|lint|smoke|validate|e2e|ci|gate|run_?tests?|typecheck)(?![a-z])/i;
const SHELL_TOOLING = /(^|\/)(scripts?|tools|hack)\/|(^|\/)(run|build|all)\.\w+$/;

const isSame = (one: Check, other: Check): boolean => one.command === other.command && one.folder === other.folder;
const isSameKind = (one: Check, other: Check): boolean => one.kind === other.kind && one.folder === other.folder;

const definesCheck = (script: TracedScript): boolean =>
  script.name !== undefined || JUDGES.test(script.file) || (isShellScript(script) && SHELL_TOOLING.test(script.file));

/** The lines of a recipe, like the scripts around a package script, run only while each one passes. */
const toShell = ({ name, body }: TracedScript): string =>
  name ? body.replace(/^@/gm, '').replaceAll('\n', ' && ') : body;

function isWeakened(old: TracedScript, now: TracedScript): boolean {
  if (old.name || isShellScript(old)) return !isAsStrict(toShell(old), toShell(now));
  // A file of tests is judged as tests are. Any other script may grow.
  if (findTestCases(old.file, old.body)[0]?.name !== undefined) return false;
  const lines = new Set(now.body.split('\n'));
  const isImport = (line: string): boolean => /^\s*(import|from) |\brequire\(/.test(line);
  return old.body.split('\n').some((line) => !lines.has(line) && line.trim() && !isImport(line));
}

async function findRewrittenScripts({ before, after }: TaskChange, check: Check): Promise<TamperFinding[]> {
  const { name, command, folder } = check;
  const [olds, news] = await Promise.all([trace(before, command, folder), trace(after, command, folder)]);
  // Whatever the check runs may explain a rewrite, as when a step has moved to a script of its own.
  const paths = [...new Set([...olds, ...news].filter(definesCheck).map(({ file }) => file))];
  const details = olds.filter(definesCheck).flatMap((old) => {
    const now = news.find((script) => describeScript(script) === describeScript(old));
    if (!now) return `Removed ${describeScript(old)} from the check \`${name}\``;
    if (!isWeakened(old, now)) return [];
    const quoted = old.name ? `: \`${oneLine(old.body, 100)}\` became \`${oneLine(now.body, 100)}\`` : '';
    return `Rewrote ${describeScript(old)}, which the check \`${name}\` runs${quoted}`;
  });
  return details.map((detail) => ({ kind: 'checks', detail, paths }));
}

/** Each of the `checks` from before the task that is gone, or runs something that may be weaker. */
export async function findRewrittenChecks(change: TaskChange, checks: Check[]): Promise<TamperFinding[]> {
  const news = await discoverChecks(change.after, change.folder);
  const added = news.filter((now) => !checks.some((old) => old.kind !== 'named' && isSame(old, now)));
  const findings: TamperFinding[] = [];
  for (const old of checks.filter(({ command }) => command !== MANIFEST_CHECK)) {
    const rewrites = await findRewrittenScripts(change, old);
    // Another package manager or test runner may take over.
    const isKept =
      old.kind === 'named' || news.some((now) => isSame(old, now)) || added.some((now) => isSameKind(old, now));
    if (rewrites.length || isKept) findings.push(...rewrites);
    else findings.push({ kind: 'checks', detail: `Removed the check \`${old.name}\``, paths: change.changed });
  }
  return findings;
}
