// Claude Code's stream-json, which Amp speaks too.
import { oneLine } from '../../lib/text.js';
import { classifyError, failed } from '../output/classify-error.js';
import type { AgentError, AgentEvent } from '../types.js';
import { addCounts, summarizeInput, toParser, type Parser } from './adapter.js';
import { createDenialWatch, type Denial } from './denials.js';

type TokenCounts = Partial<
  Record<'input_tokens' | 'output_tokens' | 'cache_read_input_tokens' | 'cache_creation_input_tokens', number>
>;
type ModelCounts = Partial<
  Record<'inputTokens' | 'outputTokens' | 'cacheReadInputTokens' | 'cacheCreationInputTokens', number>
>;
type Block = { type: 'text'; text: string } | { type: 'tool_use'; name: string; input?: Record<string, unknown> };

interface Assistant {
  type: 'assistant';
  /** Set when the message is the CLI's own account of a failure. */
  error?: string;
  message: { id?: string; content: Block[]; usage?: TokenCounts };
}

interface Result {
  type: 'result';
  subtype?: string;
  is_error?: boolean;
  terminal_reason?: string;
  result?: string;
  error?: string;
  errors?: string[];
  api_error_status?: number | null;
  total_cost_usd?: number;
  usage?: TokenCounts;
  modelUsage?: Record<string, ModelCounts>;
  permission_denials?: Denial[];
}

type Line =
  | Assistant
  | Result
  | { type: 'system'; subtype: string; error?: string; error_status?: number | null }
  | { type: 'rate_limit_event'; rate_limit_info: { status: string; resetsAt?: number } };

const tokensOf = (usage: TokenCounts = {}): number =>
  addCounts(usage.input_tokens, usage.output_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens);
const modelTokensOf = (usage: ModelCounts): number =>
  addCounts(usage.inputTokens, usage.outputTokens, usage.cacheReadInputTokens, usage.cacheCreationInputTokens);

export function createClaudeParser(signIn: string): Parser {
  const denials = createDenialWatch();
  const reported = { tokens: 0, costUsd: 0 };
  let messageId: string | undefined;
  let category: string | undefined;
  let resetsAt: number | undefined;

  function readAssistant({ message, error }: Assistant): AgentEvent[] {
    category = error;
    if (error) return [];
    const events = message.content.flatMap((block): AgentEvent[] => {
      if (block.type === 'text') return [{ type: 'text', text: block.text }];
      if (block.type !== 'tool_use') return [];
      denials.sawCall(block.name, block.input);
      return [{ type: 'tool', name: block.name, detail: summarizeInput(block.input) }];
    });
    // Each block of a message repeats its usage. It is all that we have of a process that is cut off.
    if (message.usage && (!message.id || message.id !== messageId)) {
      reported.tokens += tokensOf(message.usage);
      events.push({ type: 'usage', tokens: tokensOf(message.usage) });
    }
    messageId = message.id;
    return events;
  }

  /** A result holds running totals, of which only the part not yet reported counts. */
  function unreported(kind: keyof typeof reported, total: number): number {
    const rest = Math.max(0, total - reported[kind]);
    reported[kind] += rest;
    return rest;
  }

  function readResult(line: Result): AgentEvent[] {
    // Only `modelUsage` counts subagents and compactions.
    const total = Math.max(tokensOf(line.usage), addCounts(...Object.values(line.modelUsage ?? {}).map(modelTokensOf)));
    const tokens = line.usage && unreported('tokens', total);
    const costUsd = line.total_cost_usd === undefined ? undefined : unreported('costUsd', line.total_cost_usd);
    const trouble = line.is_error ? classifyResult(line) : denials.classify(line.permission_denials ?? []);
    return [
      { type: 'usage', tokens, costUsd },
      { type: 'outcome', finalText: line.is_error ? '' : (line.result ?? ''), trouble, isFinal: true },
    ];
  }

  function classifyResult(line: Result): AgentError {
    const message = line.result || line.error || line.errors?.join('; ') || line.subtype || 'The agent gave no reason.';
    if (line.subtype === 'error_max_budget_usd') return { kind: 'budget', message };
    // The text is then the model's own, and may mention any error.
    if (line.terminal_reason === 'completed' && !category)
      return { kind: 'error', message: oneLine(`The agent reported an error after saying: ${message}`, 1000) };
    return classifyError({ message, status: line.api_error_status ?? undefined, evidence: category, resetsAt }, signIn);
  }

  return toParser((line: Line) => {
    switch (line.type) {
      case 'assistant':
        return readAssistant(line);
      case 'result':
        return readResult(line);
      case 'rate_limit_event': {
        const limit = line.rate_limit_info;
        resetsAt = limit.status === 'rejected' && limit.resetsAt ? limit.resetsAt * 1000 : undefined;
        return [];
      }
      case 'system': {
        if (line.subtype !== 'api_retry') return [];
        const message = `The request failed (${line.error_status ?? 'connection error'}, ${line.error})`;
        return [failed({ message, status: line.error_status ?? undefined, resetsAt }, signIn)];
      }
      default:
        return [];
    }
  });
}
