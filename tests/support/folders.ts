import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export type Files = Record<string, string | Buffer | object>;

/** The test run's teardown removes these. */
export const tempFolder = (): string =>
  realpathSync(mkdtempSync(join(process.env.RALPH_TEST_ROOT ?? tmpdir(), 'ralph-')));

/** Objects are written as JSON, and files that begin with `#!` are made executable. */
export function writeFiles(folder: string, files: Files): string {
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    const data =
      typeof content === 'string' || Buffer.isBuffer(content) ? content : `${JSON.stringify(content, null, 2)}\n`;
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), data, { mode: String(data).startsWith('#!') ? 0o755 : 0o644 });
  }
  return folder;
}
