import type { History, Span } from '../attempt-history.js';

export interface Bar {
  span: Span;
  /** Shares of the whole, from 0 to 1. */
  from: number;
  to: number;
}

export interface Timeline {
  lengthMs: number;
  lanes: { name: string; bars: Bar[] }[];
}

/** The time between sittings is left out. `now` is given while lanes are at work. */
export function layOutTimeline({ spans, workerSessions }: History, now?: number): Timeline {
  const stretches = workerSessions.map((sitting) =>
    now && sitting === workerSessions.at(-1) ? { ...sitting, to: now } : sitting,
  );
  const elapsedAt = (at: number): number =>
    stretches.reduce((sum, { from, to }) => sum + Math.max(0, Math.min(at, to) - from), 0);
  const lengthMs = Math.max(1, elapsedAt(Infinity));
  const isFleet = new Set(spans.map(({ machine }) => machine)).size > 1;

  const lanes = new Map<string, Bar[]>();
  for (const span of spans.toSorted((a, b) => a.machine.localeCompare(b.machine) || a.lane - b.lane)) {
    const name = `${isFleet ? span.machine : 'lane'} ${span.lane}`;
    const bars = lanes.get(name) ?? [];
    bars.push({ span, from: elapsedAt(span.startedAt) / lengthMs, to: elapsedAt(span.endedAt ?? Infinity) / lengthMs });
    lanes.set(name, bars);
  }
  return { lengthMs, lanes: Array.from(lanes, ([name, bars]) => ({ name, bars })) };
}
