import type * as z from 'zod';

export interface JsonLines<T> {
  /** One for each whole line, in order. Undefined where the line is damaged, so that the others keep their places. */
  values: (T | undefined)[];
  /** The byte at which a last line with no line break begins. A crash tore it, so it never counted as written. */
  tornAt?: number;
}

/** Undefined for text that is not JSON, or not of the schema's shape. */
export function parseJsonAs<T>(text: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** Reads an append-only file with one JSON value to a line. */
export function parseJsonLines<T>(content: Buffer, schema: z.ZodType<T>): JsonLines<T> {
  const end = content.lastIndexOf('\n') + 1;
  const lines = content.toString('utf8', 0, end).split('\n').slice(0, -1);
  return { values: lines.map((line) => parseJsonAs(line, schema)), tornAt: end < content.length ? end : undefined };
}
