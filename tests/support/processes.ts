// A sandbox numbers its processes anew, so a script's `$$` means nothing to the test that reads it.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { execaSync } from 'execa';

/** Above the highest id that Linux gives. */
const NO_PROCESS = String(2 ** 22 + 1);
const known = new Map<string, string>();

/** Shell that prints a process id in a form that `readWithPids` understands. */
export const printPid = (id = '$$'): string => `echo ${id}$(readlink /proc/self/ns/pid)`;

/** Reads a file, and turns what `printPid` printed there into the ids that this process sees. */
export const readWithPids = (path: string): string =>
  readFileSync(path, 'utf8').replace(/(\d+)(pid:\[\d+\])/g, (printed, inner: string, namespace: string) => {
    // Linux reuses a namespace's number, so the same text in another file means another process.
    const key = `${path} ${printed}`;
    const pid = known.get(key) ?? readdirSync('/proc').find((outer) => isSameProcess(outer, inner, namespace));
    if (pid) known.set(key, pid);
    return pid ?? NO_PROCESS;
  });

function isSameProcess(outer: string, inner: string, namespace: string): boolean {
  try {
    if (!/^\d+$/.test(outer) || readlinkSync(`/proc/${outer}/ns/pid`) !== namespace) return false;
    return new RegExp(`^NSpid:.*\\t${inner}$`, 'm').test(readFileSync(`/proc/${outer}/status`, 'utf8'));
  } catch {
    return false;
  }
}

/** The ids of the live processes whose command line holds a text. */
export const findProcesses = (text: string): number[] =>
  execaSync('ps', ['-A', '-ww', '-o', 'pid=,stat=,args='], { lines: true })
    .stdout.filter((line) => line.includes(text) && !/^\s*\d+ Z/.test(line))
    .map((line) => parseInt(line));
