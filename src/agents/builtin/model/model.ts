// Providers are called through the AI SDK's model interface and not `streamText`, which would retry on its own and
// validate the whole conversation again at every step.
import { randomUUID } from 'node:crypto';
import type {
  LanguageModelV3FunctionTool,
  LanguageModelV3ReasoningPart,
  LanguageModelV3StreamPart,
  LanguageModelV3TextPart,
} from '@ai-sdk/provider';
import type { AgentError } from '../../types.js';
import type { Message, Reply, ReplyPart } from '../types.js';
import { priceUsage } from './catalogue.js';
import type { ModelChoice } from './choice.js';
import { classifyModelError } from './errors.js';
import { toPrompt } from './prompt.js';
import { connect } from './providers.js';

export interface ModelRequest {
  system: string;
  messages: Message[];
  tools?: LanguageModelV3FunctionTool[];
  signal: AbortSignal;
  onText?: (text: string) => void;
}

export type ModelAnswer = { reply: Reply } | { trouble: AgentError };

/** Sends exactly one request, and throws only when it is aborted. */
export type Model = (request: ModelRequest) => Promise<ModelAnswer>;

export async function createModel(choice: ModelChoice, cacheKey: string, idleTimeoutMs: number): Promise<Model> {
  const { model, options, optionsWithReasoning = options, cachePoint } = await connect(choice, cacheKey, idleTimeoutMs);
  return async ({ system, messages, tools, signal, onText }) => {
    try {
      const prompt = toPrompt(system, messages, cachePoint);
      const providerOptions = messages.some(hasReasoning) ? optionsWithReasoning : options;
      const { stream } = await model.doStream({ prompt, tools, providerOptions, abortSignal: signal });
      return { reply: await collect(stream, choice, onText) };
    } catch (error) {
      signal.throwIfAborted();
      return { trouble: classifyModelError(error, choice) };
    }
  };
}

const hasReasoning = (message: Message): boolean =>
  message.role === 'assistant' && message.parts.some(({ type }) => type === 'reasoning');

async function collect(
  stream: AsyncIterable<LanguageModelV3StreamPart>,
  choice: ModelChoice,
  onText: ModelRequest['onText'],
): Promise<Reply> {
  const parts: ReplyPart[] = [];
  const writing = new Map<string, LanguageModelV3TextPart | LanguageModelV3ReasoningPart>();
  let reply: Reply | undefined;

  for await (const event of stream) {
    switch (event.type) {
      case 'text-start':
      case 'reasoning-start': {
        const type = event.type === 'text-start' ? 'text' : 'reasoning';
        const part = { type, text: '', providerOptions: event.providerMetadata } as const;
        writing.set(`${type}/${event.id}`, part);
        parts.push(part);
        break;
      }
      case 'text-delta':
      case 'text-end':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const part = writing.get(`${event.type.split('-')[0]}/${event.id}`);
        if (!part) break;
        // Signatures of the model's reasoning, which it needs back.
        part.providerOptions = event.providerMetadata ?? part.providerOptions;
        if ('delta' in event) part.text += event.delta;
        if (event.type === 'text-delta') onText?.(event.delta);
        break;
      }
      case 'tool-call': {
        const { toolCallId, toolName: name, input, providerMetadata: providerOptions } = event;
        parts.push({ type: 'tool-call', id: toolCallId || randomUUID(), name, arguments: input, providerOptions });
        break;
      }
      case 'error':
        throw event.error;
      case 'finish': {
        const { unified, raw } = event.finishReason;
        // Some providers report a stream that merely broke off as finished, for no reason.
        if (unified === 'other' && raw === undefined) break;
        const written = parts.filter((part) => part.type !== 'text' || part.text.trim());
        reply = {
          parts: written,
          usage: priceUsage(choice, event.usage),
          truncated: unified === 'length' || undefined,
        };
        break;
      }
      default:
    }
  }
  if (!reply) throw new Error('The reply broke off.');
  return reply;
}
