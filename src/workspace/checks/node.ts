import { detectPackageManager, parseJson, readScripts, type PackageManager } from '../manifests.js';
import { listFolderAndParents, joinPath } from '../path-rules.js';
import type { FileTree } from '../file-tree.js';
import { trace } from './trace.js';
import type { Check, Finder, ProposedCheck } from './types.js';
import { isFitForCheck } from './is-usable.js';
import { rewriteForEveryPackage } from './workspace-runners.js';

/** Stands in for the scripts of a package.json that does not parse, and fails with the reason. */
export const MANIFEST_CHECK = `node -e "require('./package.json')"`;

// Of each row, the first script that is fit is taken.
const SCRIPTS: [Check['kind'], string[]][] = [
  ['lint', ['lint', 'lint:check', 'lint:ci']],
  ['build', ['build']],
  ['types', ['typecheck', 'type-check', 'check-types', 'check:types', 'test:types', 'tsc']],
  ['test', ['test', 'test:ci', 'test:run', 'test:unit']],
  ['lint', ['check']],
];

async function findPackageManager(tree: FileTree, folder: string): Promise<PackageManager> {
  for (const each of listFolderAndParents(folder)) {
    const manager = detectPackageManager(
      parseJson(await tree.text(joinPath(each, 'package.json'))),
      await tree.names(each),
    );
    if (manager) return manager;
  }
  return 'npm';
}

export const nodeChecks: Finder = async (tree, folder, names) => {
  if (!names.includes('package.json')) return [];
  const manifest = parseJson(await tree.text(joinPath(folder, 'package.json')));
  if (!manifest) return [{ command: MANIFEST_CHECK, kind: 'test' }];
  const scripts = readScripts(manifest);
  const manager = await findPackageManager(tree, folder);
  const taken = new Map<string | undefined, ProposedCheck>();
  for (const [kind, choices] of SCRIPTS) {
    for (const name of choices.filter((choice) => scripts.has(choice))) {
      // `bun test` is Bun's own runner, not the script.
      const command = name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`;
      const steps = await trace(tree, command, folder);
      const isSummary = name === 'check' && steps.some((step) => taken.has(step.name));
      if (isSummary || !isFitForCheck(steps)) continue;
      taken.set(name, { command, kind, inEveryPackage: rewriteForEveryPackage(name, scripts) });
      break;
    }
  }
  return [...taken.values()];
};
