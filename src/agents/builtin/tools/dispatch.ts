// Every tool call passes here. Whatever goes wrong with one becomes a result that the model can read.
import type { LanguageModelV3FunctionTool } from '@ai-sdk/provider';
import { hasCode, messageOf } from '../../../lib/errors.js';
import { redact } from '../../../lib/secrets/redact.js';
import { summarizeInput } from '../../adapters/adapter.js';
import { Refusal } from '../guardrails/refusal.js';
import { cap } from '../truncate.js';
import type { Emit, ToolCall } from '../types.js';
import type { Effects } from './effects.js';
import { parseInput, toToolDefinition } from './input.js';
import type { BuiltinTool, ToolContext, ToolOutcome } from './tool.js';

export interface ToolDispatcher {
  definitions: LanguageModelV3FunctionTool[];
  /** Undefined for a tool that does not exist. */
  nameOf(call: ToolCall): string | undefined;
  /** Throws only when `signal` aborts, or the disk is full. */
  dispatch(call: ToolCall, signal: AbortSignal): Promise<ToolOutcome>;
}

interface DispatcherParts {
  tools: BuiltinTool[];
  context: Omit<ToolContext, 'signal'>;
  effects: Effects;
  secrets: string[];
  emit: Emit;
}

export function createDispatcher({ tools, context, effects, secrets, emit }: DispatcherParts): ToolDispatcher {
  const toolFor = (call: ToolCall): BuiltinTool | undefined => tools.find(({ name }) => name === call.name);

  function announce(call: ToolCall): { tool: BuiltinTool; input: unknown } {
    const tool = toolFor(call);
    let input: Record<string, unknown> | undefined;
    try {
      if (!tool)
        throw new Refusal(`There is no tool "${call.name}". Use: ${tools.map(({ name }) => name).join(', ')}.`);
      input = parseInput(tool, call.arguments);
      return { tool, input };
    } finally {
      emit({ type: 'tool', name: call.name, phase: tool?.phase ?? 'act', detail: summarizeInput(input) });
    }
  }

  async function carryOut(call: ToolCall, signal: AbortSignal): Promise<ToolOutcome> {
    const { tool, input } = announce(call);
    const earlier = await effects.earlierAttempt();
    if (earlier) return earlier;
    const action = await tool.plan(input, { ...context, signal });
    if ('file' in action) return effects.changeFile(action, signal);
    return 'commands' in action ? effects.runCommands(action, signal) : action;
  }

  return {
    definitions: tools.map(toToolDefinition),
    nameOf: (call) => toolFor(call)?.name,
    async dispatch(call, signal) {
      const outcome = await carryOut(call, signal).catch((error: unknown): ToolOutcome => {
        if (signal.aborted || hasCode(error, 'ENOSPC')) throw error;
        return { output: messageOf(error), failed: true };
      });
      const output = cap(redact(outcome.output, secrets), context.caps);
      emit({ type: 'result', name: call.name, output, failed: outcome.failed });
      return { ...outcome, output };
    },
  };
}
