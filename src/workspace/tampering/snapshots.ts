import { subtract } from '../../lib/lists.js';
import type { FileTree } from '../file-tree.js';
import type { TamperFinding, TaskChange } from './types.js';

const SNAPSHOT =
  /\.(snap|snapshot|ambr|golden|expected|approved\.\w+|verified\.\w+)$|(^|\/)(__\w*snapshots__|[^/]+-snapshots|goldens?)\/|(^|\/)(tests?|testdata|fixtures|__fixtures__)\/(.*[/._-])?expected([/._-]|$)/;
// Jest, Vitest, node:test and Syrupy keep many snapshots in a file, each under its test's name.
const ENTRY_NAME = /^exports\[`.*`\] = |^# name: .*/m;

async function readSnapshots(tree: FileTree, paths: string[]): Promise<{ path: string; value: string }[]> {
  const texts = await Promise.all(paths.map((path) => tree.text(path)));
  return paths.flatMap((path, index) => {
    const parts = texts[index]?.split(ENTRY_NAME) ?? [];
    return (parts.length > 1 ? parts.slice(1) : parts).map((value) => ({ path, value: value.trim() }));
  });
}

/** Snapshots may be added, renamed and moved. One whose value is gone was changed or deleted. */
export async function findChangedSnapshots({ before, after, changed }: TaskChange): Promise<TamperFinding[]> {
  const paths = changed.filter((path) => SNAPSHOT.test(path));
  const lost = subtract(await readSnapshots(before, paths), await readSnapshots(after, paths), ({ value }) => value);
  return lost.map(({ path }) => ({ kind: 'tests', detail: `Changed a snapshot in ${path}`, paths: [path] }));
}
