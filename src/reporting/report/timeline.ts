import type { RunState } from '../../run/run-state.js';
import type { History } from '../attempt-history.js';
import { judgeSpan, type SpanVerdict } from './span-verdict.js';

export interface Bar extends SpanVerdict {
  task: string;
  attempt: number;
  /** Shares of the whole, from 0 to 1. */
  from: number;
  to: number;
}

export interface Timeline {
  lengthMs: number;
  lanes: { name: string; bars: Bar[] }[];
}

/** The time for which no worker had the run is left out. `now` is given while lanes are at work. */
export function layOutTimeline({ spans, workerSessions }: History, state: RunState, now?: number): Timeline {
  const stretches = workerSessions.map((stretch) =>
    now && stretch === workerSessions.at(-1) ? { ...stretch, to: now } : stretch,
  );
  const elapsedAt = (at: number): number =>
    stretches.reduce((sum, { from, to }) => sum + Math.max(0, Math.min(at, to) - from), 0);
  const lengthMs = Math.max(1, elapsedAt(Infinity));
  const isFleet = new Set(spans.map(({ machine }) => machine)).size > 1;

  const lanes = new Map<string, Bar[]>();
  for (const span of spans.toSorted((a, b) => a.machine.localeCompare(b.machine) || a.lane - b.lane)) {
    const name = `${isFleet ? span.machine : 'lane'} ${span.lane}`;
    const bars = lanes.get(name) ?? [];
    const { task, attempt, startedAt, endedAt = Infinity } = span;
    const place = { from: elapsedAt(startedAt) / lengthMs, to: elapsedAt(endedAt) / lengthMs };
    bars.push({ task, attempt, ...judgeSpan(span, state, now !== undefined), ...place });
    lanes.set(name, bars);
  }
  return { lengthMs, lanes: Array.from(lanes, ([name, bars]) => ({ name, bars })) };
}
