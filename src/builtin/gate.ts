// Every tool call passes here. Whatever goes wrong with one becomes a result that the model can read.
import type { LanguageModelV3FunctionTool } from '@ai-sdk/provider';
import { detailOf } from '../agents/adapter.js';
import { hideSecrets } from '../process/secrets.js';
import { hasCode, messageOf } from '../support/errors.js';
import { cap } from './cap.js';
import type { Effects } from './effects.js';
import { Refusal } from './guardrails/refusal.js';
import { definitionOf, parseInput } from './tools/input.js';
import type { Conclusion, Tool, ToolContext } from './tools/tool.js';
import type { Emit, ToolCall } from './types.js';

export interface Gate {
  definitions: LanguageModelV3FunctionTool[];
  /** Undefined for a tool that does not exist. */
  nameOf(call: ToolCall): string | undefined;
  /** Throws only when `signal` aborts, or the disk is full. */
  pass(call: ToolCall, signal: AbortSignal): Promise<Conclusion>;
}

interface GateParts {
  tools: Tool[];
  context: Omit<ToolContext, 'signal'>;
  effects: Effects;
  secrets: string[];
  emit: Emit;
}

export function createGate({ tools, context, effects, secrets, emit }: GateParts): Gate {
  const toolFor = (call: ToolCall): Tool | undefined => tools.find(({ name }) => name === call.name);

  function announce(call: ToolCall): { tool: Tool; input: unknown } {
    const tool = toolFor(call);
    let input: Record<string, unknown> | undefined;
    try {
      if (!tool)
        throw new Refusal(`There is no tool "${call.name}". Use: ${tools.map(({ name }) => name).join(', ')}.`);
      input = parseInput(tool, call.arguments);
      return { tool, input };
    } finally {
      emit({ type: 'tool', name: call.name, phase: tool?.phase ?? 'act', detail: detailOf(input) });
    }
  }

  async function carryOut(call: ToolCall, signal: AbortSignal): Promise<Conclusion> {
    const { tool, input } = announce(call);
    const earlier = await effects.earlierAttempt();
    if (earlier) return earlier;
    const action = await tool.plan(input, { ...context, signal });
    if ('file' in action) return effects.changeFile(action, signal);
    return 'commands' in action ? effects.runCommands(action, signal) : action;
  }

  return {
    definitions: tools.map(definitionOf),
    nameOf: (call) => toolFor(call)?.name,
    async pass(call, signal) {
      const conclusion = await carryOut(call, signal).catch((error: unknown): Conclusion => {
        if (signal.aborted || hasCode(error, 'ENOSPC')) throw error;
        return { output: messageOf(error), failed: true };
      });
      const output = cap(hideSecrets(conclusion.output, secrets), context.caps);
      emit({ type: 'result', name: call.name, output, failed: conclusion.failed });
      return { ...conclusion, output };
    },
  };
}
