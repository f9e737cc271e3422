// A page has a fixed size, however long the run, so its parts share the room.

export const sum = (counts: number[]): number => counts.reduce((total, count) => total + count, 0);

/** The most that any one may take. Those that want less leave the rest to the others. Infinity if all fit. */
export function findFairShare(wants: number[], room: number): number {
  let left = room;
  for (const [index, want] of wants.toSorted((a, b) => a - b).entries()) {
    const share = left / (wants.length - index);
    if (want > share) return share;
    left -= want;
  }
  return Infinity;
}

/** `rest` says where the whole text is. */
export const cutText = (text: string, longest: number, rest: string): string =>
  text.length > longest ? `${text.slice(0, longest)} [… cut; ${rest}]` : text;
