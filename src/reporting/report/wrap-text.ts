/** Scripts from Korean on, and emoji, are given two columns. That is enough for all of them, and generous for some. */
const countColumns = (text: string): number => Array.from(text).length + (text.match(/[^\0-\u10ff]/gu)?.length ?? 0);

/** Breaks between words, and inside one that is longer than a line. */
export function wrapText(text: string, columns: number): string[] {
  const pieces = text
    .split(/(?<= )/)
    .flatMap((word) => (countColumns(word.trimEnd()) > columns ? Array.from(word) : word));
  const lines = [];
  let line = '';
  for (const piece of pieces) {
    if (countColumns((line + piece).trimEnd()) > columns) {
      lines.push(line.trimEnd());
      line = '';
    }
    line += piece;
  }
  return line ? [...lines, line] : lines;
}
