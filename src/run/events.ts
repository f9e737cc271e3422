// A run's journal is a list of these events. It is a stored format: add types and optional fields, and change none.
import * as z from 'zod';
import type { Settings } from '../lib/config/schema.js';
import { isPlainObject } from '../lib/is-object.js';
import {
  agentStartSchema,
  checkResultSchema,
  endingSchema,
  failureSchema,
  mergeSchema,
  orderGuessSchema,
  orderQuestionSchema,
  reviewFlagSchema,
  selfReportSchema,
  taskOutlineSchema,
  usageSchema,
  workSchema,
} from './event-parts.js';

const text = z.string();
const texts = z.array(text).default([]);
const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

/** In a fleet, the settings that belong to the run. Every worker lays them over its own. */
const runSettings = z.custom<Partial<Settings>>(isPlainObject).optional();

const taskEventSchema = z.discriminatedUnion('type', [
  event('agent-started', agentStartSchema.shape),
  event('agent-ended', {
    log: text,
    usage: usageSchema,
    elapsedMs: z.number(),
    work: workSchema.optional(),
    /** Set when the process spent no attempt. `lost` means that its machine is gone. */
    interrupted: z.enum(['crash', 'stop', 'service', 'lost']).optional(),
  }),
  event('attempt-finished', { statement: selfReportSchema, doubts: z.array(reviewFlagSchema) }),
  event('attempt-failed', {
    failure: failureSchema,
    /** False when the cause lies with another task, or may. */
    charged: z.boolean(),
    /** The task has no attempt left. */
    final: z.boolean(),
    /** Queued work that the attempt was built on. Once that has landed, the failure is recorded again and charged. */
    awaits: z.array(text).optional(),
    /** It had started before its turn on a guess, and its next attempt waits for that turn. */
    wasEarly: z.boolean().optional(),
    /** What an agent that fell short said of its work. */
    statement: selfReportSchema.optional(),
  }),
  /** No agent can go on with the task, so it waits for a person. */
  event('stuck', { failure: failureSchema }),
  /**
   * The task waits for others, and spends no attempt. `needs`: its agent asked for `tasks`. `refused`: its candidate
   * failed, and is tried again behind `tasks`. `conflict`: the work that it needs does not merge, so it awaits its turn.
   */
  event('deferred', {
    cause: z.enum(['needs', 'refused', 'conflict']),
    tasks: texts,
    message: text,
    statement: selfReportSchema.optional(),
  }),
  event('asked', { question: text }),
  event('approach-written', { text }),
  event('approach-judged', { approved: z.boolean(), reasons: text, final: z.boolean() }),
  event('opinion-given', { reasons: text }),
  event('stacked', { commit: text, parent: text }),
  event('hook-refused', { parent: text, failure: failureSchema }),
  event('check-started', { commit: text, command: text, machine: text, lane: z.number(), log: text }),
  event('checked', { commit: text, results: z.array(checkResultSchema), failure: failureSchema.optional() }),
  event('approval-wanted', { commit: text }),
  event('landed', { commit: text, unchecked: z.boolean(), weakerChecks: z.array(text).optional() }),
]);

const userCommandSchema = z.discriminatedUnion('type', [
  event('paused', {}),
  event('resumed', {}),
  event('stop-requested', {}),
  event('settings-changed', { rules: runSettings }),
  event('steered', { text, task: text.optional(), restart: z.boolean().optional() }),
  event('retried', { task: text }),
  event('skipped', { task: text }),
  event('approved', { task: text }),
  event('redo-requested', { task: text, reason: text }),
  event('done-by-hand', { task: text, commit: text }),
  event('accepted', { title: text }),
  event('merge-requested', { branch: text, finishes: z.boolean() }),
]);

const runEventSchema = z.discriminatedUnion('type', [
  event('run-started', {
    agent: text,
    parallel: z.number(),
    uiUrl: text.optional(),
    budgetUsd: z.number().optional(),
    rules: runSettings,
  }),
  event('run-ended', { ending: endingSchema }),
  event('plan-read', { tasks: z.array(taskOutlineSchema), declaresOrder: z.boolean(), format: text.optional() }),
  event('order-asked', orderQuestionSchema.shape),
  /** With no `guesses`, the agent was interrupted and is asked again. */
  event('order-answered', {
    name: text,
    usage: usageSchema,
    guesses: z.array(orderGuessSchema),
    wasStopped: z.boolean().optional(),
    message: text,
  }),
  /** The tip moved by anything but a landing. `requeued` tasks had landed on a tip that the branch has left behind. */
  event('tip-moved', { commit: text, cause: z.enum(['bookkeeping', 'others']), message: text, requeued: texts }),
  event('proposed', { task: text, proposal: z.object({ title: text, description: text }) }),
  event('proposal-added', { title: text, unasked: z.boolean() }),
  event('proposal-refused', { title: text, message: text }),
  /** It takes the place of any merge that has not landed. */
  event('merge-prepared', { merge: mergeSchema, work: workSchema }),
  event('merge-dropped', {}),
  /** What `sync` or `merge` asked for is done. */
  event('synced', { branch: text }),
  /** A fleet's workers do not move the branch. The clone that asked for the merge does. */
  event('merged', { branch: text, commit: text, isLeftToClone: z.boolean().optional() }),
  event('published', { commit: text }),
  /** The user's branch could not follow the tip. The message says why, and how to catch up. */
  event('lagging', { message: text }),
  /** A `baseline` for each check follows. `conditions` is a hash of all that would call for another rehearsal. */
  event('rehearsed', { commit: text, conditions: text }),
  event('baseline', {
    command: text,
    red: z.boolean(),
    oldFailures: z.array(text).optional(),
    allows: z.union([z.enum(['nothing', 'no-tests', 'anything']), z.array(text)]).optional(),
  }),
  /** An agent's service cannot be used until then. In a fleet, that holds for one machine. */
  event('held', {
    tool: text,
    machine: text.optional(),
    cause: z.enum(['limit', 'transient']),
    until: z.number(),
    message: text,
  }),
  /** A fault of its own has taken a fleet's worker out, until it is restarted or the run is resumed. */
  event('worker-left', { machine: text, message: text }),
  event('worker-returned', { machine: text }),
  /** `atBudget`: an agent stopped at what was left of the budget, whatever it reports to have spent. */
  event('halted', { message: text, reopen: z.array(text).optional(), atBudget: z.boolean().optional() }),
  /** `droppedFrom` is the task from whose commit an agent's edit was left out. */
  event('notice', { message: text, droppedFrom: text.optional() }),
]);

const at = z.number();

export const storedEventSchema = z.discriminatedUnion('type', [
  ...extendAll(taskEventSchema.options, { at, task: text, job: text }),
  ...extendAll([...userCommandSchema.options, ...runEventSchema.options], { at }),
]) as z.ZodType as z.ZodType<RunEvent>;

function extendAll(options: readonly z.ZodObject[], shape: z.ZodRawShape): [z.ZodObject, ...z.ZodObject[]] {
  return options.map((option) => option.extend(shape)) as [z.ZodObject, ...z.ZodObject[]];
}

export type TaskEventBody = z.output<typeof taskEventSchema>;
export type UserCommand = z.output<typeof userCommandSchema>;

/** `job` names the task's latest agent process. An event about an earlier one is stale, and is ignored. */
export type EventBody = (TaskEventBody & { task: string; job: string }) | UserCommand | z.output<typeof runEventSchema>;
export type RunEvent = EventBody & { at: number };
export type TaskEvent = Extract<RunEvent, { job: string }>;
export type EventOfType<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;
