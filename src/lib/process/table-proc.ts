import { closeSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';
import { bootId } from './boot-id.js';
import { MARKERS } from './markers.js';
import type { ProcessEntry, ProcessTable } from './types.js';

/** Positions in /proc/PID/stat, counted from the field after the command's name. */
const FIELD = { state: 0, parent: 1, group: 2, session: 3, threads: 17, started: 19, memory: 20, code: 23 };
const MARKER_VARIABLE = new RegExp(`(?:^|\0)${MARKERS}=([^\0]*)`);
const buffer = Buffer.alloc(2048);

export const procTable: ProcessTable = {
  find,
  list(since) {
    const oldest = since ? parseInt(since.started) : 0;
    return readdirSync('/proc')
      .flatMap((name) => (Number(name) && find(Number(name))) || [])
      .filter(({ started }) => parseInt(started) >= oldest);
  },
};

function find(pid: number): ProcessEntry | undefined {
  const stat = readStat(pid);
  if (!stat) return undefined;
  return {
    pid,
    started: `${stat[FIELD.started]}@${bootId()}`,
    parent: Number(stat[FIELD.parent]),
    group: Number(stat[FIELD.group]),
    session: Number(stat[FIELD.session]),
    markers: () => MARKER_VARIABLE.exec(readEnvironment(pid))?.[1]?.split(',') ?? [],
  };
}

/** A zombie counts as gone, but only once its last thread has let go of its ports and files. */
function readStat(pid: number): string[] | undefined {
  let file: number | undefined;
  try {
    file = openSync(`/proc/${pid}/stat`, 'r');
    const text = buffer.toString('latin1', 0, readSync(file, buffer));
    const stat = text.slice(text.lastIndexOf(')') + 2).split(' ', FIELD.code + 1);
    return /[ZX]/.test(stat[FIELD.state] ?? 'X') && Number(stat[FIELD.threads] ?? 0) <= 1 ? undefined : stat;
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function readEnvironment(pid: number): string {
  const read = () => readFileSync(`/proc/${pid}/environ`, 'latin1');
  try {
    const environment = read();
    if (environment.includes(MARKERS)) return environment;
    // A read that overlaps an exec comes back short, and `setsid daemon &` execs just as its job ends.
    for (let waited = 0; waited < 100 && isInExec(pid); waited++) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
    return read();
  } catch {
    return ''; // Gone, or another user's.
  }
}

function isInExec(pid: number): boolean {
  const stat = readStat(pid);
  return stat?.[FIELD.code] === '0' && stat[FIELD.memory] !== '0';
}
