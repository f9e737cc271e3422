import { execaSync } from 'execa';

/** The ids of the live processes whose command line holds a text. A sandbox's own ids mean nothing outside it. */
export const findProcesses = (text: string): number[] =>
  execaSync('ps', ['-A', '-ww', '-o', 'pid=,stat=,args='], { lines: true })
    .stdout.filter((line) => line.includes(text) && !/^\s*\d+ Z/.test(line))
    .map((line) => parseInt(line));
