/** The items that are not among `others`, where each of those cancels one. */
export function subtract<T>(items: T[], others: T[], toKey: (item: T) => string = String): T[] {
  const left = new Map<string, number>();
  for (const key of others.map(toKey)) left.set(key, (left.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const count = left.get(toKey(item)) ?? 0;
    left.set(toKey(item), count - 1);
    return count <= 0;
  });
}

/** Such as "a, b, c and 4 more". */
export const listSome = (items: string[], most = 5): string =>
  `${items.slice(0, most).join(', ')}${items.length > most ? ` and ${items.length - most} more` : ''}`;
