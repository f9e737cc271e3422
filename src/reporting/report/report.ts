import { redactDeep } from '../../lib/secrets/redact.js';
import { plural } from '../../lib/text.js';
import type { StoredRun } from '../../run/store.js';
import { buildHistory, type Attempt } from '../attempt-history.js';
import { diffSizes, type DiffSize } from '../diffs.js';
import { spanTitle } from '../event-text.js';
import { statusOf, type RunStatus } from '../status.js';
import { readLastLines } from '../tail.js';
import type { TaskStatus } from '../task-status.js';
import { layOutTimeline, type Timeline } from './timeline.js';

export interface Excerpt {
  title: string;
  failed: boolean;
  elapsedMs?: number;
  /** The end of its log. */
  output: string;
}

export interface AttemptReport extends Attempt {
  excerpts: Excerpt[];
}

export interface TaskReport extends TaskStatus {
  dependsOn: string[];
  history: AttemptReport[];
  /** The time that its agents and checks took. */
  elapsedMs: number;
  size?: DiffSize;
  /** Reasons to read its commit with care. */
  flags: Flag[];
}

export interface Flag {
  label: string;
  detail: string;
}

/** All that the page and the Markdown say. */
export interface Report extends RunStatus {
  tasks: TaskReport[];
  timeline: Timeline;
}

const DOUBTS = { tests: 'tests removed', checks: 'checks changed', unchanged: 'no change', conflict: 'conflict left' };
const LINES = { failed: 40, other: 8 };

/** A report is passed around, so `secrets` are hidden even where the user wrote them: in a title or a command. */
export async function gatherReport(run: StoredRun, secrets: string[]): Promise<Report> {
  const status = statusOf(run);
  const { state: runState } = run.journal;
  const history = buildHistory(run.journal);
  const commitOf = ({ commit, key }: TaskStatus): string | undefined =>
    commit ?? runState.records.get(key)?.work?.commit;
  const sizes = await diffSizes(
    run,
    status.tasks.flatMap((task) => commitOf(task) ?? []),
  );

  const tasks = status.tasks.map((task) => {
    const attempts = (history.attempts.get(task.key) ?? []).map((attempt) => withExcerpts(run, attempt));
    return {
      ...task,
      dependsOn: runState.tasks.get(task.key)?.dependsOn ?? [],
      history: attempts,
      elapsedMs: attempts.flatMap(({ excerpts }) => excerpts).reduce((sum, { elapsedMs = 0 }) => sum + elapsedMs, 0),
      size: sizes.get(commitOf(task) ?? ''),
      flags: listFlags(task, attempts.at(-1)),
    };
  });
  const report = { ...status, tasks, timeline: layOutTimeline(history, status.lanes.length ? Date.now() : undefined) };
  return redactDeep(report, secrets);
}

function withExcerpts(run: StoredRun, attempt: Attempt): AttemptReport {
  const { spans, failure } = attempt;
  const excerpt = (title: string, log: string, failed: boolean, elapsedMs?: number): Excerpt => {
    const output = readLastLines(run.path(log), failed ? LINES.failed : LINES.other).join('\n');
    return { title, failed, elapsedMs, output };
  };
  const excerpts = spans.map((span) => {
    const failed = span.outcome === 'failed' || span.log === failure?.log;
    return excerpt(spanTitle(span), span.log, failed, span.endedAt && span.endedAt - span.startedAt);
  });
  if (failure?.log && !spans.some(({ log }) => log === failure.log))
    excerpts.push(excerpt(failure.cause, failure.log, true));
  return { ...attempt, excerpts };
}

function listFlags({ status, unchecked, weakerChecks = [] }: TaskStatus, last?: Attempt): Flag[] {
  if (status !== 'done' || !last) return [];
  const flags = last.doubts.flatMap(({ kind, detail }) => (kind === 'result' ? [] : { label: DOUBTS[kind], detail }));
  const weaker = weakerChecks.map((detail) => ({ label: 'weaker check', detail }));
  return [...(unchecked ? [{ label: 'unchecked', detail: 'No check covered it.' }] : []), ...weaker, ...flags];
}

export const sizeText = ({ files, added, removed }: DiffSize): string =>
  `+${added} −${removed} in ${plural(files, 'file')}`;

/** What was said about an attempt, each with its label. */
export function listRemarks({ statement, doubts, opinion, question, failure }: Attempt): [string, string][] {
  const remarks = {
    'The agent says': statement?.summary,
    Doubts: doubts.map(({ detail }) => detail).join('\n'),
    'Second opinion': opinion,
    Question: question,
    Failure: failure?.message,
  };
  return Object.entries(remarks).flatMap(([label, text]) => (text ? [[label, text]] : []));
}
