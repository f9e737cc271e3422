import type { Settings } from '../lib/config/schema.js';
import { listFlagsToRaise } from '../run/budget.js';
import type { Ending } from '../run/event-parts.js';
import { readSettingsOrDefaults } from '../run/run-settings.js';
import type { RunState } from '../run/run-state.js';
import type { StoredRun } from '../run/store.js';
import { listActionItems, type ActionItem } from './action-items.js';
import { buildHistory, type Span } from './attempt-history.js';
import { dateTime, duration, toCost, type Cost } from './format.js';
import { command, getTaskName, isLatest, taskArguments } from './task-names.js';
import { listTaskStatuses, type TaskStatus } from './task-status.js';

export type RunPhase = 'running' | 'paused' | 'waiting' | 'interrupted' | Ending['kind'];

export interface Wait {
  cause: 'limit' | 'transient' | 'approval' | 'worker';
  message: string;
  until?: number;
}

export type LaneStatus = Span & { id: string; title: string };

/** Times are milliseconds since 1970. Text is as the plan or the agent gave it: escape it before showing it. */
export interface RunStatus extends Cost {
  state: RunPhase;
  /** Why the run ended. */
  message?: string;
  /** A pull request that failed. */
  trouble?: string;
  /** The run's files that cannot be read whole, and what follows from that. */
  damage: string[];
  run: string;
  name: string;
  branch: string;
  workflowId: string;
  uiUrl: string | null;
  agent: string | null;
  budgetUsd?: number;
  done: number;
  /** Optional tasks that were not asked for are left out. */
  total: number;
  startedAt: number;
  /** The time for which a worker had the run. */
  elapsedMs: number;
  /** An estimate from the pace so far. */
  remainingMs: number | null;
  waitingFor: Wait[];
  needsPerson: ActionItem[];
  /** The command that carries on, when work remains and no worker is at it. */
  resume?: string;
  lanes: LaneStatus[];
  tasks: TaskStatus[];
}

const TO_COME = new Set(['pending', 'running', 'checking', 'queued']);
const NEEDS_NO_AGENT = new Set(['done', 'optional']);

/** A fleet run is open to any worker at any time. */
export const mayHaveWorker = (run: StoredRun): boolean => run.manifest.fleet || run.hasLiveWorker();

export const isLive = (run: StoredRun): boolean => !run.journal.state.ending && mayHaveWorker(run);

/** `workers` is how many poll for a fleet run, where that is known. */
export function statusOf(run: StoredRun, workers?: number): RunStatus {
  const { manifest, journal } = run;
  const runState = journal.state;
  const { open, workerSessions, pace } = buildHistory(journal);
  const now = Date.now();
  const live = isLive(run);
  const { settings, damage } = readSettingsOrDefaults(run);
  const tasks = listTaskStatuses(runState, settings, live);
  const needsPerson = listActionItems(run);
  const waitingFor = runState.ending ? [] : listWaits(runState, needsPerson, workers, now);
  const lanes = live ? Array.from(open.values(), (span) => ({ ...span, ...getTaskName(runState, span.task) })) : [];
  const isWaiting = workers === 0 || (waitingFor.length > 0 && !lanes.length);
  const state = runState.ending?.kind ?? openState(live, runState.paused, isWaiting);
  const toCome = tasks.filter(({ status }) => TO_COME.has(status)).length;
  const sinceLastEvent = live ? now - (workerSessions.at(-1)?.to ?? now) : 0;

  return {
    state,
    message: runState.ending?.message,
    trouble: runState.ending?.trouble,
    damage: [...(damage ? [damage] : []), ...journal.describeDamage()],
    run: run.id,
    name: manifest.name,
    branch: manifest.branch,
    workflowId: manifest.workflowId,
    uiUrl: runState.started?.uiUrl ?? null,
    agent: runState.started?.agent ?? null,
    ...toCost(runState.spent),
    budgetUsd: runState.runSettings ? runState.runSettings.budget : runState.started?.budgetUsd,
    done: tasks.filter(({ status }) => status === 'done').length,
    total: tasks.filter(({ status }) => status !== 'optional').length,
    startedAt: manifest.createdAt,
    elapsedMs: workerSessions.reduce((sum, { from, to }) => sum + to - from, sinceLastEvent),
    remainingMs: live && pace.landings && toCome ? Math.round((pace.busyMs / pace.landings) * toCome) : null,
    waitingFor,
    needsPerson,
    resume: state === 'paused' || !live ? suggestResume(run, settings, { state, tasks, needsPerson }) : undefined,
    lanes: lanes.sort((a, b) => a.lane - b.lane),
    tasks,
  };
}

function suggestResume(
  run: StoredRun,
  settings: Settings,
  { state, tasks, needsPerson: needs }: Pick<RunStatus, 'state' | 'tasks' | 'needsPerson'>,
): string | undefined {
  const { mergeRequest } = run.journal.state;
  const mayNeedAgent = tasks.some(({ status }) => !NEEDS_NO_AGENT.has(status));
  const flags = mayNeedAgent ? listFlagsToRaise(run.journal.state, settings) : [];
  // A base branch that kept moving has used up the request, and only a new one merges it again.
  const isMergeLeft = mergeRequest?.finishes && !mayNeedAgent && state === 'incomplete';
  const resume = command(isMergeLeft ? 'merge' : 'resume', run.id, ...flags);
  const hasWork = tasks.some(({ status }) => TO_COME.has(status));
  if (state === 'complete') return hasWork ? resume : undefined;
  // With nothing left but skipped tasks, `resume` alone would end as it began.
  const skipped = tasks.find(({ status }) => status === 'skipped');
  if (!skipped || hasWork || needs.length || state !== 'incomplete') return resume;
  return `${command('retry', taskArguments(run, skipped.key, isLatest(run)))} && ${resume}`;
}

function openState(live: boolean, isPaused: boolean, isWaiting: boolean): RunPhase {
  if (!live) return 'interrupted';
  if (isPaused) return 'paused';
  return isWaiting ? 'waiting' : 'running';
}

function listWaits(runState: RunState, needs: ActionItem[], workers: number | undefined, now: number): Wait[] {
  const waits: Wait[] = [];
  if (workers === 0) waits.push({ cause: 'worker', message: `No worker is polling. Start one: ${command('worker')}` });
  for (const [machine, why] of runState.workersOut)
    waits.push({ cause: 'worker', message: `The worker ${machine} takes no more work: ${why}` });
  for (const { tool, machine, cause, until } of runState.cooldowns.values()) {
    const who = machine ? `${tool} on ${machine}` : tool;
    const what = cause === 'limit' ? `${who} is at its usage limit` : `${who} is unavailable`;
    if (until > now)
      waits.push({ cause, until, message: `${what} until ${dateTime(until)} (${duration(until - now)})` });
  }
  for (const { kind, remedies } of needs)
    if (kind === 'approval') waits.push({ cause: kind, message: `Awaiting your approval: ${remedies[0]?.command}` });
  return waits;
}
