import truncate from 'cli-truncate';
import { oneLine } from '../../lib/text.js';
import { pickTone } from '../../reporting/event-text.js';
import { colors, isTerminal, paint, safe } from './output.js';

/** Aligned columns, of which the second holds a state and is coloured by it. A terminal cuts the last to fit. */
export function tableLines(head: string[], body: string[][]): string[] {
  const rows = [head, ...body].map((row) => row.map((cell) => safe(oneLine(cell))));
  const widths = head.map((_, column) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  return rows.map((row, index) => {
    const cells = row.map((cell, column) => {
      const padded = column < row.length - 1 ? cell.padEnd(widths[column] ?? 0) : cell;
      return index && column === 1 ? paint(pickTone(cell), padded) : padded;
    });
    const line = index ? cells.join('  ') : colors.dim(cells.join('  '));
    return isTerminal ? truncate(line, process.stdout.columns || 80) : line;
  });
}
