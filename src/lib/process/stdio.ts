// Node connects a child through sockets, on which Linux refuses to open /dev/stdin, /dev/stdout and /dev/stderr.
// Scripts do that all the time, so jobs get a file and real pipes.
import { execFileSync } from 'node:child_process';
import { closeSync, constants, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface Pipe {
  read: number;
  write: number;
}

const BATCH = 32;
const pipes: Pipe[] = [];

/** Undefined where Node's own sockets have to do. */
export function takePipe(): Pipe | undefined {
  preallocatePipes();
  return pipes.pop();
}

/** Made in batches, because it takes a process to make them. */
export function preallocatePipes(): void {
  if (pipes.length > 0 || process.platform !== 'linux') return;
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), 'ralph-pipes-'));
    const paths = Array.from({ length: BATCH }, (_, index) => `${folder}/${index}`);
    execFileSync('mkfifo', paths, { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` }, stdio: 'ignore' });
    for (const path of paths) {
      const read = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      pipes.push({ read, write: openSync(path, constants.O_WRONLY) });
    }
  } catch {
    // No mkfifo, or no room for the pipes.
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

/** Lends `use` the input as an open file that has no name. */
export function withInputFile<T>(folder: string, input: string | undefined, use: (file: number | 'ignore') => T): T {
  if (input === undefined) return use('ignore');
  const path = join(folder, 'job-input');
  let file: number | undefined;
  try {
    writeFileSync(path, input, { mode: 0o600 });
    file = openSync(path, 'r');
  } finally {
    rmSync(path, { force: true });
  }
  try {
    return use(file);
  } finally {
    closeSync(file);
  }
}
