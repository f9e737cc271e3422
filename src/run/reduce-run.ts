// How events change a run. `reduceRun` is pure: it works on a copy, which the functions below it may change.
import { getStandard, raiseStandard } from './check-standards.js';
import type { EventOfType, RunEvent, TaskEvent, UserCommand } from './events.js';
import { findMerge } from './merges.js';
import { reduceProposals } from './proposals.js';
import {
  applyMergeRequest,
  applyRedoRequest,
  dropMergeRequest,
  dropPendingMerge,
  prepareMerge,
  reviseEnding,
  takeAsDone,
  withdrawRequest,
} from './reduce-requests.js';
import {
  applyGuidance,
  applyTaskCommand,
  followPlan,
  forgetVerdict,
  isStale,
  reduceTask,
  reopen,
  requeue,
  waitForPerson,
} from './reduce-task.js';
import { cooldownKey, getRecord, type RunFields, type RunState } from './run-state.js';
import { addSpending, getRunningAgent, listCheckResults, type TaskRecord } from './task-state.js';

export function reduceRun(before: RunState, events: readonly RunEvent[]): RunState {
  if (!events.length) return before;
  const run: RunFields = {
    ...before,
    records: new Map(before.records),
    cooldowns: new Map(before.cooldowns),
    commits: new Map(before.commits),
    orderGuesses: new Map(before.orderGuesses),
    checkStandards: new Map(before.checkStandards),
    rehearsedStandards: new Map(before.rehearsedStandards),
  };
  for (const event of events) {
    if ('job' in event) applyTaskEvent(run, event);
    else applyRunEvent(run, event);
    reviseEnding(run);
  }
  return run;
}

function update(run: RunFields, keys: Iterable<string>, change: (record: TaskRecord) => TaskRecord): void {
  for (const key of keys) run.records.set(key, change(getRecord(run, key)));
}

function applyTaskEvent(run: RunFields, event: TaskEvent): void {
  // Money is spent even by a process whose work no longer counts.
  if (event.type === 'agent-ended') {
    run.spent = addSpending(run.spent, event.usage);
    update(run, [event.task], (record) => ({ ...record, spent: addSpending(record.spent, event.usage) }));
  }
  const record = getRecord(run, event.task);
  if (isStale(record, event)) {
    run.staleEvents = [...run.staleEvents, event];
    return;
  }

  if (event.type === 'agent-ended') countAgent(run, record, event);
  if (event.type === 'attempt-failed' && event.final)
    run.failedInARow = [...run.failedInARow, { task: event.task, signature: event.failure.signature }];
  if (event.type === 'stacked')
    run.commits.set(event.commit, { task: event.task, parent: event.parent, work: record.work?.commit });
  if (event.type === 'landed' && record.state.kind !== 'landed') countLanding(run, record, event.commit);
  run.records.set(event.task, reduceTask(record, event));
}

function countAgent(run: RunFields, record: TaskRecord, { interrupted }: EventOfType<'agent-ended'>): void {
  const agent = getRunningAgent(record);
  // A crash spends none of the task's attempts, but its process may have cost as much as any other.
  if (agent?.step === 'implement' && (!interrupted || interrupted === 'crash')) run.iterations++;
  if (!agent || interrupted) return;
  const key = cooldownKey(agent.tool, agent.machine);
  const cooldown = run.cooldowns.get(key);
  if (cooldown) run.cooldowns.set(key, { ...cooldown, streak: 0 });
}

function countLanding(run: RunFields, record: TaskRecord, commit: string): void {
  const { key, work } = record;
  const results = listCheckResults(record);
  for (const result of results)
    run.checkStandards.set(result.command, raiseStandard(getStandard(run.checkStandards, result.command), result));
  const task = run.tasks.get(key);
  if (task) run.tasks = new Map(run.tasks).set(key, { ...task, done: true });
  run.landings = [...run.landings, { task: key, commit, work: work?.commit, results }];
  run.tip = commit;
  run.unpublished = [...run.unpublished, key];
  run.failedInARow = [];
}

function applyRunEvent(run: RunFields, event: Exclude<RunEvent, TaskEvent>): void {
  switch (event.type) {
    case 'run-started':
      return start(run, event);
    case 'run-ended':
      run.ending = event.ending;
      return;
    case 'plan-read':
      return readPlan(run, event);
    case 'order-asked':
      run.orderQuestion = event;
      run.orderQuestions = { ...run.orderQuestions, asked: run.orderQuestions.asked + 1 };
      return;
    case 'order-answered':
      return takeOrderAnswer(run, event);
    case 'tip-moved':
      return moveTip(run, event);
    case 'proposed':
    case 'proposal-added':
    case 'proposal-refused':
      run.proposals = reduceProposals(run.proposals, event);
      return;
    case 'merge-prepared':
      return prepareMerge(run, event);
    case 'merge-dropped':
      return dropPendingMerge(run);
    case 'synced':
      return dropMergeRequest(run);
    case 'merged':
      run.merged = event;
      return dropMergeRequest(run);
    case 'published':
      run.published = event.commit;
      run.lagging = undefined;
      run.unpublished = [];
      return;
    case 'lagging':
      run.lagging = event.message;
      return;
    case 'rehearsed':
      run.rehearsed = event.conditions;
      return run.checkStandards.clear();
    case 'baseline':
      return setStandard(run, event);
    case 'held':
      return startCooldown(run, event);
    case 'worker-left':
      run.workersOut = new Map([[event.machine, event.message], ...run.workersOut]);
      return;
    case 'worker-returned':
      run.workersOut = new Map([...run.workersOut].filter(([machine]) => machine !== event.machine));
      return;
    case 'halted':
      run.halt ??= event;
      return;
    case 'notice':
      return;
    default:
      return applyCommand(run, event);
  }
}

function start(run: RunFields, event: EventOfType<'run-started'>): void {
  update(run, run.halt?.reopen ?? [], (record) =>
    record.state.kind === 'failed' ? reopen(record) : { ...record, failures: 0 },
  );
  update(run, run.records.keys(), forgetVerdict);
  if (run.halt) run.cooldowns.clear();
  run.workersOut = new Map();
  run.started = event;
  run.runSettings = event.rules;
  run.ending = run.halt = undefined;
  run.paused = run.stopRequested = false;
  run.failedInARow = [];
}

function readPlan(run: RunFields, { tasks, declaresOrder, format }: EventOfType<'plan-read'>): void {
  for (const { key, wording, manual } of tasks.filter(({ key, done }) => !done && !findMerge(run, key))) {
    const [record, before] = [run.records.get(key), run.tasks.get(key)];
    const isReworded = before?.wording !== wording;
    if (record) run.records.set(key, followPlan(record, isReworded));
    // Only once, so that `retry` can hand it to an agent.
    if (manual && (isReworded || !before.manual || before.done)) update(run, [key], waitForPerson);
  }
  run.tasks = new Map(tasks.map((task) => [task.key, task]));
  run.declaresOrder = declaresOrder;
  run.planFormat = format;
}

function takeOrderAnswer(run: RunFields, { name, usage, guesses, wasStopped }: EventOfType<'order-answered'>): void {
  run.spent = addSpending(run.spent, usage);
  // A machine that was cut off may answer a question that has been asked again since.
  if (run.orderQuestion?.name !== name) return;
  const { asked, interrupted } = run.orderQuestions;
  run.orderQuestion = undefined;
  run.orderQuestions = { asked, interrupted: guesses.length ? 0 : interrupted + Number(!wasStopped) };
  for (const guess of guesses) run.orderGuesses.set(guess.key, guess);
}

function moveTip(run: RunFields, { commit, cause, requeued }: EventOfType<'tip-moved'>): void {
  run.tip = commit;
  if (!run.commits.has(commit)) run.commits.set(commit, undefined);
  update(run, requeued, requeue);
  if (cause === 'others') run.rebasedOn = commit;
}

function setStandard(run: RunFields, { command, oldFailures, allows = 'nothing' }: EventOfType<'baseline'>): void {
  run.checkStandards.set(command, { oldFailures, allows });
  // Version 0.1.0 recorded these without a rehearsal, and without what they allow.
  if (run.rehearsed) run.rehearsedStandards.set(command, { oldFailures, allows });
}

function startCooldown(run: RunFields, event: EventOfType<'held'>): void {
  const key = cooldownKey(event.tool, event.machine);
  const last = run.cooldowns.get(key);
  // Agents that run side by side meet the same limit, which is one cooldown and not several.
  const isSame = last && last.until > event.at;
  const streak = (last?.streak ?? 0) + (isSame ? 0 : 1);
  run.cooldowns.set(key, { ...(isSame && last.until > event.until ? last : event), streak });
}

function applyCommand(run: RunFields, event: UserCommand & { at: number }): void {
  run.commandCount++;
  if (event.type === 'paused' || event.type === 'resumed') run.paused = event.type === 'paused';
  else if (event.type === 'stop-requested') run.stopRequested = true;
  else if (event.type === 'settings-changed') run.runSettings = event.rules;
  else if (event.type === 'redo-requested') applyRedoRequest(run, event);
  else if (event.type === 'done-by-hand') takeAsDone(run, event);
  else if (event.type === 'merge-requested') applyMergeRequest(run, event);
  else if (event.type === 'accepted') {
    run.proposals = reduceProposals(run.proposals, event);
    // Work that is new to the plan has to be looked at before it is merged.
    if (run.mergeRequest?.finishes) dropMergeRequest(run);
  } else if (event.type === 'steered') {
    run.steering = [...run.steering, event];
    update(run, event.task ? [event.task] : run.records.keys(), (record) => applyGuidance(record, event));
  } else {
    if (event.type === 'skipped') withdrawRequest(run, event.task);
    update(run, [event.task], (record) => applyTaskCommand(record, event.type, run.tasks.get(record.key)?.wording));
  }
}
