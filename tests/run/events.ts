// Builds events by hand, for tests of what they add up to.
import { reduceRun } from '../../src/run/reduce-run.js';
import { EMPTY_RUN } from '../../src/run/run-state.js';

export const outline = (key, more = {}) => ({
  key,
  id: key,
  title: key,
  done: false,
  leftOut: false,
  dependsOn: [],
  wording: 'w',
  ...more,
});
export const planRead = (...tasks) => ({
  type: 'plan-read',
  tasks,
  declaresOrder: tasks.some((task) => task.dependsOn.length),
});
export const RUN_STARTED = { type: 'run-started', agent: 'claude', parallel: 1 };

export const REPORT = { outcome: 'finished', summary: 'Did it.', learnings: [], patterns: [] };
export const FAILURE = { cause: 'check', message: 'It failed.' };

/** The events of one agent process. */
export function job(turn = 1, task = 'A') {
  const about = (type, more = {}) => ({ type, task, job: String(turn), ...more });
  const lists = { needs: [], builtOn: [], conflicts: [] };
  const work = {
    commit: `work${turn}`,
    base: 'base',
    ref: 'ref',
    files: ['a'],
    ignored: [],
    undecided: [],
    wording: 'w',
    ...lists,
  };
  const place = {
    tool: 'claude',
    machine: 'here',
    lane: 1,
    log: 'log',
    base: 'base',
    files: 'base',
    wording: 'w',
    ...lists,
  };
  const start = (step = 'implement') => about('agent-started', { step, attempt: turn, ...place });
  const end = (more = {}) => about('agent-ended', { log: 'log', usage: { costUsd: 1 }, elapsedMs: 1, work, ...more });
  const finish = (doubts = []) => [start(), end(), about('attempt-finished', { statement: REPORT, doubts })];
  const stack = () => [...finish(), about('stacked', { commit: `c${turn}`, parent: 'base' })];
  const pass = (results = []) => [...stack(), about('checked', { commit: `c${turn}`, results })];
  return {
    about,
    start,
    end,
    finish,
    stack,
    pass,
    land: (results = []) => [...pass(results), about('landed', { commit: `c${turn}`, unchecked: false })],
    fail: (final = true) => [start(), end(), about('attempt-failed', { failure: FAILURE, charged: true, final })],
  };
}

export const stamp = (events) => events.flat().map((event, at) => ({ at, ...event }));
export const stateAfter = (...events) => reduceRun(EMPTY_RUN, stamp([RUN_STARTED, planRead(outline('A')), ...events]));
