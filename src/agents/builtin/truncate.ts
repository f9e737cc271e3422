export interface Caps {
  lines: number;
  bytes: number;
}

export const fits = (text: string, { lines, bytes }: Caps): boolean =>
  Buffer.byteLength(text) <= bytes && text.split('\n').length <= lines;

/** Keeps the start and the end, which is where commands say what they did and how it went. */
export function cap(text: string, caps: Caps): string {
  if (fits(text, caps)) return text;
  const lines = text.split('\n');
  const [halfLines, halfBytes] = [Math.floor(caps.lines / 2), Math.floor(caps.bytes / 2)];
  const head = Buffer.from(lines.slice(0, halfLines).join('\n')).subarray(0, halfBytes);
  const tail = Buffer.from(lines.slice(-halfLines).join('\n')).subarray(-halfBytes);
  const omitted = Buffer.byteLength(text) - head.length - tail.length;
  return `${head.toString()}\n[${omitted} bytes left out]\n${tail.toString()}`;
}
