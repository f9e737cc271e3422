/** An indented tree of sorted paths. Folders at the last level say how many files they hold. */
export function drawTree(files: string[], depth: number): string {
  const counts = new Map<string, number>();
  for (const file of files) {
    const names = file.split(/(?<=\/)/);
    for (let level = 1; level <= Math.min(depth, names.length); level++) {
      const path = names.slice(0, level).join('');
      counts.set(path, (counts.get(path) ?? 0) + 1);
    }
  }
  const lines = [...counts].map(([path, count]) => {
    const names = path.split(/(?<=\/)/);
    const isClosed = names.length === depth && path.endsWith('/');
    return `${'  '.repeat(names.length - 1)}${names.at(-1)}${isClosed ? ` (${count})` : ''}`;
  });
  return lines.join('\n') || '(no files)';
}

/** The deepest tree that has at most `lines` lines, or else the top level. */
export const drawTreeWithin = (files: string[], lines: number): string =>
  [4, 3, 2].map((depth) => drawTree(files, depth)).find((tree) => tree.split('\n').length <= lines) ??
  drawTree(files, 1);
