import type { CheckVerdict } from '../contract.js';

/** A finished task on its way to the branch. */
export interface QueueEntry {
  task: string;
  needs: string[];
  /** What it was last stacked on, and the candidate that came of it. No commit means that a hook refused. */
  parent?: string;
  commit?: string;
  verdict?: Exclude<CheckVerdict, 'stale'>;
  /** Why a hook or a check failed it. */
  cause?: string;
}

export interface Queue {
  tip: string;
  entries: QueueEntry[];
  landed: Set<string>;
  /** The most candidates that are stacked at once, which bounds the work that one failure can undo. */
  depth: number;
}

export type Move =
  | { kind: 'wait' | 'leave' | 'reject' }
  | { kind: 'stack'; onto: string }
  | { kind: 'check' | 'check-alone' | 'land'; commit: string };

type Stacked = QueueEntry & { commit: string };

/** The entries, from the head, whose candidates each sit on the one before. */
export function findStack({ tip, entries }: Queue): Stacked[] {
  const stack: Stacked[] = [];
  for (const entry of entries) {
    if (!entry.commit || entry.parent !== (stack.at(-1)?.commit ?? tip)) break;
    stack.push(entry as Stacked);
  }
  return stack;
}

/** The part of the stack that is worth starting new work on. */
export function findSoundStack(queue: Queue): Stacked[] {
  const stack = findStack(queue);
  const firstRed = stack.findIndex(({ verdict }) => verdict && verdict !== 'passed');
  return firstRed < 0 ? stack : stack.slice(0, firstRed);
}

/** Only the head lands or is rejected: behind it, a failure may be the fault of a candidate ahead. */
export function nextMove(queue: Queue, entry: QueueEntry): Move {
  const place = queue.entries.indexOf(entry);
  // It has landed together with one ahead of it.
  if (place < 0) return { kind: 'leave' };
  const isAhead = (task: string): boolean => queue.entries.some((other, at) => other.task === task && at < place);
  if (!entry.needs.every((need) => queue.landed.has(need) || isAhead(need))) return { kind: 'leave' };

  const stack = findStack(queue);
  if (place > stack.length || place >= queue.depth) return { kind: 'wait' };
  const isHead = place === 0;
  const commit = stack[place]?.commit;
  if (!commit) {
    const onto = stack.at(-1)?.commit ?? queue.tip;
    if (entry.parent !== onto) return { kind: 'stack', onto };
    return { kind: isHead ? 'reject' : 'wait' };
  }

  if (!entry.verdict) return stack[0]?.verdict === 'failed-concurrently' ? { kind: 'wait' } : { kind: 'check', commit };
  if (!isHead) return { kind: 'wait' };
  if (entry.verdict === 'failed') return { kind: 'reject' };
  return { kind: entry.verdict === 'passed' ? 'land' : 'check-alone', commit };
}
