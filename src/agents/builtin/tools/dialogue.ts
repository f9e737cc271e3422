import * as z from 'zod';
import type { Role } from '../../types.js';
import { Refusal } from '../guardrails/refusal.js';
import { checksToRun } from './commands.js';
import { defineTool, type BuiltinTool } from './tool.js';

export const askUser = defineTool({
  name: 'ask_user',
  description: 'Ask the user, when neither the task nor the project settles a choice that matters.',
  phase: 'plan',
  input: z.object({ question: z.string().min(1) }),
  async plan({ question }, { prompter, signal }) {
    const answer = await prompter?.ask(question, signal);
    if (answer !== undefined) return { output: answer || '(The user gave no answer.)' };
    const output = 'The question was passed on. The answer will come in a later message.';
    return { output, ending: { outcome: 'question', summary: question } };
  },
});

export const declareFailed = defineTool({
  name: 'declare_failed',
  description: 'Give up, when the task cannot be done.',
  phase: 'verify',
  input: z.object({
    reason: z.string().min(1),
    handoff: z.boolean().optional().describe('True if it is only too large. Say what is done and what comes next'),
    needs: z.array(z.string()).optional().describe("The ids of the plan's other tasks whose work must come first"),
  }),
  plan: ({ reason, handoff, needs }) => ({
    output: 'The task has ended.',
    ending: { outcome: 'failed', summary: reason, handoff, needs },
  }),
});

const declareWorkDone = defineTool({
  name: 'declare_done',
  description: "End the task. The project's checks run first, and if one fails the task goes on.",
  phase: 'verify',
  input: z.object({
    summary: z.string().min(1),
    unchanged: z.boolean().optional().describe('True if nothing needed changing'),
    learnings: z.array(z.string()).optional().describe('What the next task should know'),
    patterns: z.array(z.string()).optional().describe('Lasting conventions of this codebase'),
    unverified: z.array(z.string()).optional().describe('Criteria of the task that you could not verify'),
    proposals: z
      .array(z.object({ title: z.string(), description: z.string() }))
      .optional()
      .describe('Work that you found and that is no part of this task'),
  }),
  async plan(declared, context) {
    const [vanished] = await context.vanishedChecks();
    if (vanished)
      throw new Refusal(
        `The task is not done: the project no longer has its check \`${vanished.command}\`. Put it back. ` +
          'If the task needs it gone, say so with declare_failed.',
      );
    return { ...checksToRun(await context.checks(), context), ending: { outcome: 'done', ...declared } };
  },
});

const answer = z.object({ summary: z.string().min(1).describe('Your whole answer') });

/** A task that only reads has nothing to check. */
export const declareDone = (role: Role): BuiltinTool =>
  role === 'implement'
    ? declareWorkDone
    : defineTool({
        name: 'declare_done',
        description: 'End the task with your answer.',
        phase: 'verify',
        input: role === 'review' ? answer.extend({ approves: z.boolean().describe('Your verdict') }) : answer,
        plan: (declared) => ({ output: 'The task has ended.', ending: { outcome: 'done', ...declared } }),
      });
