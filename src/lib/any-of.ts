/** A pattern that matches what any of the given ones does, with these flags in place of theirs. */
export const anyOf = (flags: string, ...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join('|'), flags);
