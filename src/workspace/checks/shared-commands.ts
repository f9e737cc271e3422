// Finds the checks that another check runs anyway, such as `tsc` where the build is `tsc && vite build`.
// To be wrong here would pass a check unrun. So only `&&` and bare package scripts are followed, and not `Check.steps`,
// which leaves out arguments, variables and whether a step's failure counts.
import type { FileTree } from '../file-tree.js';
import { parseJson, readScripts } from '../manifests.js';
import { joinPath } from '../path-rules.js';
import type { Check } from './types.js';

const SCRIPT_CALL = /^(?:(npm|pnpm|yarn|bun) run (\S+)|(npm|pnpm|yarn) (test))$/;
const CONTROL = /[|;&`$(){}#\\\n]/;
/** These change the shell for the commands after them, or end it. */
const SHELL_STATE =
  /^((cd|pushd|popd|export|unset|set|source|\.|eval|exec|exit|trap|alias|umask|ulimit)(\s|$)|\w+=\S*$)/;

/** The commands that run one after another until one fails. Undefined for any other kind of shell line. */
function splitChain(line: string): string[] | undefined {
  const parts = line.split('&&').map((part) => part.trim());
  const isWhole = (part: string): boolean => !/['"]/.test(part.replace(/'[^']*'|"[^"]*"/g, ''));
  return parts.every((part) => isWhole(part) && !CONTROL.test(part) && !SHELL_STATE.test(part)) ? parts : undefined;
}

function expand(line: string, scripts: Map<string, string>, callers: string[] = []): string[] | undefined {
  return splitChain(line)?.flatMap((command) => {
    const [, name = ''] = SCRIPT_CALL.exec(command)?.slice(1).filter(Boolean) ?? [];
    const body = scripts.get(name);
    // Whether the scripts before and after it run depends on the package manager and its settings.
    if (!body || callers.includes(name) || scripts.has(`pre${name}`) || scripts.has(`post${name}`)) return [command];
    return expand(body, scripts, [...callers, name]) ?? [command];
  });
}

/**
 * Sets `partOf` on each check that another begins with. Only other checks may come before it there, since anything else
 * could prepare what it would otherwise lack.
 */
export async function markSharedChecks(tree: FileTree, checks: Check[]): Promise<Check[]> {
  if (checks.length < 2) return checks;
  const chains = await Promise.all(
    checks.map(async (check) => {
      const scripts = readScripts(parseJson(await tree.text(joinPath(check.folder, 'package.json'))));
      return { check, steps: expand(check.command, scripts) ?? [check.command] };
    }),
  );
  const left = new Set(chains.toSorted((a, b) => b.steps.length - a.steps.length));
  const partOf = new Map<Check, string>();
  for (const whole of left) {
    left.delete(whole);
    const starts = new Set([0]);
    for (const start of starts)
      for (const part of left) {
        if (part.check.folder !== whole.check.folder) continue;
        if (!part.steps.every((step, at) => step === whole.steps[start + at])) continue;
        starts.add(start + part.steps.length);
        partOf.set(part.check, whole.check.name);
        left.delete(part);
      }
  }
  return checks.map((check) => (partOf.has(check) ? { ...check, partOf: partOf.get(check) } : check));
}

/**
 * Moves a check behind the one that it is part of, so that it need only run if that fails. A build or a named check
 * is not moved past any other, which may need what it makes.
 */
export function putWholesFirst(checks: Check[]): Check[] {
  const ordered: Check[] = [];
  let held: Check[] = [];
  const release = (isDue: (check: Check) => boolean): void => {
    ordered.push(...held.filter(isDue));
    held = held.filter((check) => !isDue(check));
  };
  for (const [place, check] of checks.entries()) {
    if (checks.slice(place + 1).some(({ name }) => name === check.partOf)) held.push(check);
    else {
      release(({ kind, partOf }) => (kind === 'build' || kind === 'named') && partOf !== check.name);
      ordered.push(check);
      release(({ partOf }) => partOf === check.name);
    }
  }
  return ordered;
}
