import type { FileTree } from '../file-tree.js';
import { MAKEFILES } from './makefile.js';
import { trace } from './trace.js';
import type { ProposedCheck } from './types.js';
import { isFitForCheck } from './is-usable.js';

// Commands that match the same row do the same work.
const SAME_WORK = [
  /\b(npm|pnpm|yarn|bun) (run )?test\b|\b(jest|vitest|mocha)\b|\bnode --test\b/,
  /\b(npm|pnpm|yarn|bun) (run )?lint\b|\beslint\b/,
  /\b(pytest|unittest|manage\.py test)\b/,
  /\bruff\b/,
  /\bmypy\b/,
  /\bcargo (test|nextest)\b/,
  /\bcargo clippy\b/,
  /\bgo test\b/,
  /\bgo vet\b/,
];

/** The targets that add something to the checks that were `found` elsewhere. */
export async function makeChecks(
  tree: FileTree,
  folder: string,
  names: string[],
  found: ProposedCheck[],
): Promise<ProposedCheck[]> {
  if (!MAKEFILES.some((name) => names.includes(name))) return [];
  const covered = SAME_WORK.filter((pattern) => found.some(({ command }) => pattern.test(command)));
  const proposals: ProposedCheck[] = [];
  for (const target of ['lint', 'test', 'check']) {
    const steps = await trace(tree, `make ${target}`, folder);
    if (!steps.length || !isFitForCheck(steps)) continue;
    const isSummary = target === 'check' && steps.some((step) => step.name === 'test');
    const isDouble = steps.some(({ body }) => covered.some((pattern) => pattern.test(body)));
    if (!isSummary && !isDouble)
      proposals.push({ command: `make ${target}`, kind: target === 'lint' ? 'lint' : 'test' });
  }
  return proposals;
}
