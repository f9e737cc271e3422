import { decode, type Decoded } from '../lib/encoding.js';
import { UsageError } from '../lib/errors.js';

export const planError = (file: string, line: number | undefined, message: string): UsageError =>
  new UsageError(`${file}${line ? `:${line}` : ''}: ${message}`);

export const emptyFolderError = (folder: string): UsageError =>
  planError(
    folder,
    undefined,
    'this folder holds no *.spec.md file and no Backlog.md task. Add one, or name a plan file.',
  );

/** The text of one file of a plan. Offsets count characters from 0, and lines count from 1. */
export class Source {
  readonly text: string;
  readonly encode: Decoded['encode'];
  readonly eol: string;
  private foundLineStarts?: number[];

  constructor(
    readonly path: string,
    readonly content: Buffer,
  ) {
    ({ text: this.text, encode: this.encode } = decode(content));
    this.eol = /\r\n?|\n/.exec(this.text)?.[0] ?? '\n';
    if (this.text.includes('\0')) throw this.error(this.text.indexOf('\0'), 'this is not text. Save it as UTF-8.');
  }

  /** The text as it looks. A no-break space, pasted from a web page, is no space to a parser. Offsets are the same. */
  get spaced(): string {
    return this.text.replaceAll('\u00a0', ' ');
  }

  /** Found when first needed, which for most files of a task folder is never. */
  private get lineStarts(): number[] {
    return (this.foundLineStarts ??= [
      0,
      ...Array.from(this.text.matchAll(/\r\n?|\n/g), (eol) => eol.index + eol[0].length),
    ]);
  }

  lineAt(offset: number): number {
    let [low, high] = [1, this.lineStarts.length];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.startOf(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  startOf(line: number): number {
    return this.lineStarts[line - 1] ?? this.text.length;
  }

  error(offset: number | undefined, message: string): UsageError {
    return planError(this.path, offset === undefined ? undefined : this.lineAt(offset), message);
  }

  refuseConflicts(isExample: (line: number) => boolean = () => false): void {
    for (const { index } of this.text.matchAll(/^(?:<{7}|>{7})(?: |$)/gm)) {
      if (!isExample(this.lineAt(index)))
        throw this.error(index, 'a git conflict marker is still here. Resolve the conflict and remove its markers.');
    }
  }
}
