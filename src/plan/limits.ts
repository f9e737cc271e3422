import { planError } from './source.js';

const MOST_BYTES = 10 * 1024 * 1024;
const MOST_TASKS = 10_000;

export function limitBytes(path: string, bytes: number): void {
  if (bytes > MOST_BYTES) throw planError(path, undefined, 'the plan is over 10 MB. Split it into smaller plans.');
}

export function limitTasks(path: string, count: number): void {
  if (count > MOST_TASKS)
    throw planError(path, undefined, 'the plan has more than 10,000 tasks. Split it into smaller plans.');
}
