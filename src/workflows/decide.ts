import type { Schedule, ReadyTask } from '../contract.js';

export interface Situation {
  /** Tasks that an agent has, or is about to have, and tasks that have gone on to the queue. */
  working: number;
  queued: number;
  /** The tasks whose candidates a new task would start on. */
  stacked: string[];
  /** Nothing was under way when the schedule was asked for, so it has seen every outcome. */
  wasIdle: boolean;
  /** An agent was being asked about the order then. */
  wasAsking: boolean;
  isHistoryLong: boolean;
  now: number;
}

export interface Decision {
  start: ReadyTask[];
  asksOrder?: boolean;
  then: 'wait' | 'finish' | 'continue-as-new';
  /** When a usage limit that holds a task back ends. */
  wakeAt?: number;
}

export function decide(schedule: Schedule, situation: Situation): Decision {
  const { wasIdle, wasAsking, now } = situation;
  if (schedule.stopping) return { start: [], then: wasIdle ? 'finish' : 'wait' };
  if (situation.isHistoryLong) return { start: [], then: 'continue-as-new' };

  const allowed = withinLimits(schedule, situation);
  const due = allowed.filter((task) => !needsNewAgent(task) || (!schedule.paused && (task.notBefore ?? now) <= now));
  const { parallel } = schedule.limits;
  // With one lane, nothing starts on work that has not landed.
  const freeLanes = parallel - situation.working - (parallel === 1 ? situation.queued : 0);
  // Finished work does not wait for a lane, or agents that started early would hold up what is to land before them.
  const start = due.filter(
    (task, place) => task.underWay || place < freeLanes || (parallel > 1 && task.next === 'queue'),
  );

  const resets = allowed.flatMap(({ notBefore = now }) => (notBefore > now && !schedule.paused ? [notBefore] : []));
  const { orderQuestion } = schedule;
  const isOver = wasIdle && !allowed.length;
  return {
    start,
    asksOrder: !wasAsking && (orderQuestion === 'under-way' || (orderQuestion === 'due' && !isOver)),
    then: isOver ? 'finish' : 'wait',
    wakeAt: resets.length ? Math.min(...resets) : undefined,
  };
}

const needsNewAgent = (task: ReadyTask): boolean => !task.underWay && task.next !== 'queue';

function withinLimits({ ready, limits, halted }: Schedule, { working, stacked }: Situation): ReadyTask[] {
  let iterationsLeft = (limits.iterationsLeft ?? Infinity) - working - ready.filter(({ underWay }) => underWay).length;
  return ready.filter((task) => {
    if (task.underWay) return true;
    // The cause of a halt may be that nothing can be committed, so finished work would come back for ever.
    if (halted) return false;
    // What it needs may have left the queue while the schedule was being made.
    if (!task.needs.every((need) => stacked.includes(need))) return false;
    if (!needsNewAgent(task)) return true;
    return !limits.budgetSpent && (task.next === 'second-opinion' || iterationsLeft-- > 0);
  });
}
