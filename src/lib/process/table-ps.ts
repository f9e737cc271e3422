import { spawnSync } from 'node:child_process';
import { MARKERS } from './markers.js';
import type { ProcessEntry, ProcessTable } from './types.js';

const WITH_ENVIRONMENT = process.platform === 'darwin' ? '-E' : 'e';
const ROW = /^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +(\w+ \w+ +\d+ [\d:]+ \d+) (.*)$/gm;
const MARKER_VARIABLE = new RegExp(`.* ${MARKERS}=(\\S*)`);

export const psTable: ProcessTable = {
  list: () => ps('-A'),
  find: (pid) => ps('-p', String(pid))[0],
};

function ps(...selection: string[]): ProcessEntry[] {
  const { stdout, error } = spawnSync(
    '/bin/ps',
    [...selection, '-ww', '-o', 'pid=,ppid=,pgid=,stat=,lstart=,command=', WITH_ENVIRONMENT],
    // Start times are compared as text, so they must not follow the user's language or time zone.
    { env: { LC_ALL: 'C', TZ: 'UTC' }, encoding: 'latin1', maxBuffer: Infinity },
  );
  if (error) throw error;
  return Array.from(stdout.matchAll(ROW), ([, pid, parent, group, started = '', command = '']) => ({
    pid: Number(pid),
    started,
    parent: Number(parent),
    group: Number(group),
    markers: () => MARKER_VARIABLE.exec(command)?.[1]?.split(',') ?? [],
  }));
}
