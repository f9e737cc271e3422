import type { SelfReport } from '../../agents/types.js';
import { getFinishedWork, type TaskRecord } from '../../run/task-state.js';

/** What a task's agents said of their work, for its commit and its progress entry. */
export interface WorkDescription extends Pick<SelfReport, 'learnings' | 'patterns'> {
  /** The last attempt's summary, and then what earlier ones said besides. */
  summaries: string[];
}

/** A retry is asked to sum up the whole task, but may tell only of its own repair. */
export function describeWork(record: TaskRecord): WorkDescription {
  const reports = [...record.reports, getFinishedWork(record)?.report].filter((report) => report !== undefined);
  // What an agent noted before it had to wait is for the next agent, and has no place in the commit.
  const all = reports.map(({ outcome, summary }) => (outcome === 'needs' ? '' : summary.trim())).filter(Boolean);
  const last = all.at(-1);
  const earlier = [...new Set(all)].filter((summary) => !last?.includes(summary));
  return {
    summaries: [...(last ? [last] : []), ...earlier.map((summary) => `From an earlier attempt: ${summary}`)],
    learnings: [...new Set(reports.flatMap(({ learnings }) => learnings))],
    patterns: [...new Set(reports.flatMap(({ patterns }) => patterns))],
  };
}
