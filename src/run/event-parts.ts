// What the journal's events are made of. Like them, these are a stored format.
import * as z from 'zod';
import type { SelfReport, Usage } from '../agents/types.js';
import type { AgentStep, RunOutcome } from '../contract.js';

const text = z.string();
const texts = z.array(text).default([]);

export const usageSchema = z.object({
  tokens: z.number().optional(),
  costUsd: z.number().optional(),
}) satisfies z.ZodType<Usage>;

export const selfReportSchema = z.object({
  outcome: z.enum(['finished', 'unchanged', 'question', 'blocked', 'needs', 'partly', 'handoff', 'unclear']),
  summary: text,
  learnings: texts,
  patterns: texts,
  approves: z.boolean().optional(),
  needs: z.array(text).optional(),
  proposals: z.array(z.object({ title: text, description: text })).optional(),
  unverified: z.array(text).optional(),
}) satisfies z.ZodType<SelfReport>;

/** A task as the views know it, without the plan's file. */
export const taskOutlineSchema = z.object({
  key: text,
  id: text,
  title: text,
  done: z.boolean(),
  /** It is optional, and was not asked for. */
  leftOut: z.boolean(),
  dependsOn: texts,
  stage: z.number().optional(),
  phase: z.number().optional(),
  priority: z.number().optional(),
  /** The plan marks it as work for a person. */
  manual: z.boolean().optional(),
  /** A hash of the task's text. */
  wording: text,
});
export type TaskOutline = z.output<typeof taskOutlineSchema>;

/** Everything that an agent left in its lane, as one commit on the base that it started from. */
export const workSchema = z.object({
  commit: text,
  base: text,
  ref: text,
  /** The first of the paths that it changes. */
  files: texts,
  /** Paths that agents made and git ignores, which the checks do not see. */
  ignored: texts,
  /** Files that are kept out of the commit for what they hold or for their size, each with the reason. */
  withheld: texts.optional(),
  /** The task's wording when the work was done. */
  wording: text,
  /** The tasks that it depends on and that were only queued when it began. */
  needs: texts,
  /** The work of other tasks that its base held and that had not landed. */
  builtOn: texts,
  /** Commits of other branches that it merged, which become further parents of the task's commit. */
  merged: z.array(text).optional(),
  /** The earlier tasks whose work its base did not hold. */
  lacks: z.array(text).optional(),
  /** Files that still hold conflict markers. */
  conflicts: texts,
  /** Files in a conflict that markers cannot show, and that the agent left alone. */
  undecided: texts,
});
export type Work = z.output<typeof workSchema>;

/** A merge of the base branch, which the run does as a task with this key and id. */
export const mergeSchema = z.object({
  key: text,
  id: text,
  branch: text,
  commit: text,
  /** The run had that commit already. */
  isUpToDate: z.boolean(),
  /** The folder to which its commit moves the plan. */
  archive: text.optional(),
  /** The files as git merged them, before any agent. */
  byGit: z.object({ commit: text, base: text }),
});
export type Merge = z.output<typeof mergeSchema>;

export const failureSchema = z.object({
  cause: z.enum([
    'check',
    'hook',
    'agent',
    'timeout',
    'no-change',
    'unfinished',
    'stuck',
    'too-large',
    'review',
    'guard',
    'conflict',
  ]),
  message: text,
  /** The telling part of its output, for the next attempt. */
  detail: text.optional(),
  /** Like every `log`, this is relative to the run's folder. */
  log: text.optional(),
  /** Equal for failures that look alike. */
  signature: text.optional(),
});
export type AttemptFailure = z.output<typeof failureSchema>;

export const checkResultSchema = z.object({
  command: text,
  /** `named` checks came from the user; the others were found. */
  kind: z.enum(['named', 'test', 'lint', 'types', 'build']),
  /** `excused`: it is red, but no worse than before the run. `no-tests`: its runner has nothing to run yet. */
  outcome: z.enum(['passed', 'failed', 'excused', 'no-tests']),
  /** A hash of each old failure that an excused check still has. Missing if they cannot be told apart. */
  failureIds: z.array(text).optional(),
  /** The first of the failures that count against the commit, and how many there are. */
  failing: z.array(text).optional(),
  failingCount: z.number().optional(),
  /** It had failed on this very commit. */
  flaky: z.boolean().optional(),
  log: text,
  elapsedMs: z.number(),
});
export type CheckResult = z.output<typeof checkResultSchema>;

/** A reason to ask for a second opinion. */
export const reviewFlagSchema = z.object({
  kind: z.enum(['unchanged', 'tests', 'checks', 'conflict', 'merge', 'result']),
  detail: text,
  /** The files whose changes the reviewer is shown. Without them it is shown every change. */
  paths: z.array(text).optional(),
});
export type ReviewFlag = z.output<typeof reviewFlagSchema>;

/** What an agent may spend. */
const budgetSliceSchema = z.object({ budgetUsd: z.number().optional(), budgetTokens: z.number().optional() });
export type BudgetSlice = z.output<typeof budgetSliceSchema>;

export const agentStartSchema = z.object({
  share: budgetSliceSchema.optional(),
  step: z.enum(['approach', 'approach-review', 'implement', 'second-opinion']) satisfies z.ZodType<AgentStep>,
  attempt: z.number(),
  tool: text,
  model: text.optional(),
  machine: text,
  lane: z.number(),
  log: text,
  base: text,
  /** The tip or candidate under `base`, where that adds the work of tasks that were not yet queued. */
  onto: text.optional(),
  /** The tree that the lane held when the agent began. */
  files: text,
  wording: text,
  needs: texts,
  builtOn: texts,
  lacks: z.array(text).optional(),
  conflicts: texts,
});
export type AgentStart = z.output<typeof agentStartSchema>;

/** An agent that is asked which tasks need which. */
export const orderQuestionSchema = agentStartSchema
  .pick({ share: true, tool: true, machine: true, lane: true, log: true })
  .extend({
    name: text,
    /** The open tasks as it was shown them, in order. */
    tasks: z.array(z.object({ key: text, id: text, wording: text, isAsked: z.boolean() })),
  });
export type OrderQuestion = z.output<typeof orderQuestionSchema>;

/** It holds for that wording of the task. Without `needs`, the agent gave no usable answer. */
export const orderGuessSchema = z.object({ key: text, wording: text, needs: z.array(text).optional() });
export type OrderGuess = z.output<typeof orderGuessSchema>;

export const endingSchema = z.object({
  kind: z.enum(['complete', 'incomplete', 'halted', 'stopped']),
  done: z.number(),
  total: z.number(),
  message: text,
  /** What went wrong in telling others of it. */
  trouble: text.optional(),
}) satisfies z.ZodType<RunOutcome>;
export type Ending = z.output<typeof endingSchema>;
