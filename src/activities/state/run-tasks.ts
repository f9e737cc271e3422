// A run may have more to do than its plan shows: a task that is to be done again, or a merge of the base branch.
// The journal holds these, and the scheduler, the agents and the queue see them as open tasks of the plan.
import type { Plan, Task } from '../../plan/types.js';
import { findMerge, findPlanCommit } from '../../run/merges.js';
import type { Recorder } from '../../run/recorder.js';
import { getRecord, listCandidatesUnder, type RunState } from '../../run/run-state.js';
import { isBeingRedone } from '../../run/task-state.js';
import { toMergeTask } from '../merge/merge-task.js';
import type { PlanStore } from './plan-store.js';

export function withRunTasks(store: PlanStore, recorder: Recorder): PlanStore {
  const isMerge = (key: string): boolean => Boolean(findMerge(recorder.state, key));
  return {
    async readAt(commit) {
      const plan = await store.readAt(findPlanCommit(recorder.state, commit));
      return addRunTasks(plan, recorder.state, commit);
    },
    remember: (commit, plan) => store.remember(commit, plan),
    tickInCommit: (plan, key) => (isMerge(key) ? { plan, files: new Map() } : store.tickInCommit(plan, key)),
    hasTicks: (commit, plan) => store.hasTicks(commit, plan),
    tickAfterLanding: async (commit, key) => (isMerge(key) ? undefined : store.tickAfterLanding(commit, key)),
    isEditedIn: async (checkout, commit, key) => !isMerge(key) && store.isEditedIn(checkout, commit, key),
  };
}

function addRunTasks(plan: Plan, state: RunState, commit: string): Plan {
  const merges = state.merges.filter(({ isDropped }) => !isDropped);
  if (!merges.length && ![...state.records.values()].some(isBeingRedone)) return plan;
  const inCommit = new Set(listCandidatesUnder(state, commit).map(({ task }) => task));
  const tasks = [
    ...plan.tasks.map((task): Task => {
      const isOpen = isBeingRedone(getRecord(state, task.key)) && !inCommit.has(task.key);
      return isOpen ? { ...task, done: false, optional: false } : task;
    }),
    ...merges.map((merge) => {
      const done = getRecord(state, merge.key).state.kind === 'landed' || inCommit.has(merge.key);
      return { ...toMergeTask(merge, plan), done };
    }),
  ];
  return { ...plan, tasks };
}
