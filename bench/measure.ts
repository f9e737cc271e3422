import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunEvent } from '../src/run/events.js';
import { Journal } from '../src/run/journal.js';
import type { Cli, Project } from '../tests/support/project.js';
import type { Row } from './row.js';

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export async function medianOf(times: number, trial: () => Promise<number>): Promise<number> {
  const values = [];
  while (values.length < times) values.push(await trial());
  return median(values);
}

export const atMost = (name: string, value: number, limit: number, unit: string, digits = 0): Row => ({
  name,
  value: `${value.toFixed(digits)}${unit}`,
  target: `at most ${limit}${unit}`,
  met: value <= limit,
});

/** A figure from a run that went wrong would mean nothing. */
export async function succeed(running: Cli): Promise<void> {
  const { exitCode, all } = await running;
  if (exitCode !== 0) throw new Error(`The run failed:\n${all.slice(-2000)}`);
}

/** When each event of that type happened in the project's only run. */
export function timesOf(project: Project, type: RunEvent['type']): number[] {
  const [run = ''] = readdirSync(join(project.home, 'runs'));
  const { entries } = new Journal(join(project.home, 'runs', run, 'journal.jsonl'));
  return entries.flatMap(({ events }) => events.filter((event) => event.type === type).map(({ at }) => at));
}

/** Runs the command to its end, and gives the most memory that it held, in MB. Linux only. */
export async function peakMemory(running: Cli): Promise<number> {
  let peakKb = NaN;
  const timer = setInterval(() => {
    try {
      peakKb = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${running.pid}/status`, 'utf8'))?.[1] ?? peakKb);
    } catch {
      // It has just ended.
    }
  }, 100);
  await succeed(running).finally(() => clearInterval(timer));
  return (peakKb * 1024) / 1e6;
}
