import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { AttemptFailure, TaskOutline } from '../run/events.js';
import type { StoredRun } from '../run/store.js';
import type { TaskRecord } from '../run/task-state.js';
import { toCost, type Cost } from './format.js';
import { buildHistory, type Span } from './attempt-history.js';

export type TaskState =
  | 'pending'
  | 'running'
  | 'checking'
  | 'queued'
  | 'interrupted'
  | 'done'
  | 'failed'
  | 'waiting'
  | 'skipped'
  | 'blocked'
  | 'optional';

export interface TaskStatus extends Cost {
  id: string;
  /** Unique, where ids may repeat. */
  key: string;
  title: string;
  status: TaskState;
  /** Counts one that is under way. */
  attempts: number;
  /** It landed, but a check did not cover it. */
  unchecked: boolean;
  commit?: string;
  /** Where its work is kept until it lands. */
  ref?: string;
  failure?: AttemptFailure;
  question?: string;
  /** The id of the failed, waiting or skipped task that holds it up. */
  blockedBy?: string;
}

/** A task's status as people read it. */
export const statusWord = ({ status, unchecked }: TaskStatus): string => (unchecked ? 'unchecked' : status);

export function taskStatuses(run: StoredRun, isLive: boolean): TaskStatus[] {
  const { tasks, records } = run.journal.state;
  const { open } = buildHistory(run.journal);
  const blockers = blockersIn(run);
  return Array.from(tasks.values(), (task) => {
    const record = records.get(task.key);
    const state = stateOf(task, record, open.get(task.key), isLive);
    const blockedBy = state === 'pending' || state === 'queued' ? blockers.get(task.key) : undefined;
    return {
      id: task.id,
      key: task.key,
      title: task.title,
      status: blockedBy === undefined ? state : 'blocked',
      attempts: (record?.attempts ?? 0) + Number(record?.running?.step === 'implement'),
      ...toCost(record?.spent),
      unchecked: task.done && Boolean(record?.landed?.unchecked),
      ...(task.done
        ? { commit: record?.landed?.commit }
        : { ref: record?.work?.ref, failure: record?.lastFailure, blockedBy }),
      question: state === 'waiting' && record?.rest ? record.question : undefined,
    };
  });
}

function stateOf(
  task: TaskOutline,
  record: TaskRecord | undefined,
  span: Span | undefined,
  isLive: boolean,
): TaskState {
  if (task.done) return 'done';
  if (record?.rest) return record.rest;
  if (record?.candidate?.awaitsApproval) return 'waiting';
  if (span && !isLive) return 'interrupted';
  if (span) return span.step === 'check' ? 'checking' : 'running';
  if (record?.finished) return 'queued';
  return task.leftOut ? 'optional' : 'pending';
}

/** For each task that cannot start until a person acts, the id of the task that they have to act on. */
function blockersIn(run: StoredRun): Map<string, string> {
  const { tasks, records, declaresOrder } = run.journal.state;
  const open = [...tasks.values()].filter((task) => !task.done);
  const resting = open.filter(({ key }) => records.get(key)?.rest);
  const blockers = new Map(resting.map(({ key, id }) => [key, id]));
  if (!resting.length) return blockers;

  const stuck = resting.find(({ key }) => records.get(key)?.rest !== 'skipped');
  const endOfChain =
    stuck && (!declaresOrder || stuck.stage !== undefined) && !goesOnAfterFailure(run) ? stuck : undefined;
  const dependents = new Map<string, string[]>(open.map(({ key }) => [key, []]));
  for (const { key, dependsOn, stage = Infinity } of open) {
    const { finished, work } = records.get(key) ?? {};
    // Finished work is held up only by what it was built on.
    const before = finished
      ? (work?.needs ?? []).filter((need) => need === endOfChain?.key || !blockers.has(need))
      : [];
    if (!finished && endOfChain && stage > (endOfChain.stage ?? 0)) before.push(endOfChain.key);
    for (const needed of [...dependsOn, ...before]) dependents.get(needed)?.push(key);
  }
  // A map's iteration reaches what is added on the way.
  for (const [key, id] of blockers)
    for (const dependent of dependents.get(key) ?? []) if (!blockers.has(dependent)) blockers.set(dependent, id);
  return blockers;
}

function goesOnAfterFailure(run: StoredRun): boolean {
  const { keep_going, independent } = { ...run.readSettings().settings, ...run.journal.state.runSettings };
  const { root, papers } = run.manifest;
  const isSpecFolder = statSync(resolve(root, papers.plan), { throwIfNoEntry: false })?.isDirectory() ?? false;
  return keep_going || independent || isSpecFolder;
}
