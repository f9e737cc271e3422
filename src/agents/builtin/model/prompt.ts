import type { LanguageModelV3Message, LanguageModelV3Prompt, SharedV3ProviderOptions } from '@ai-sdk/provider';
import { listToolCalls } from '../state.js';
import type { Message, ToolCall } from '../types.js';

/** The one place where our messages become the providers'. */
export function toPrompt(
  system: string,
  messages: Message[],
  cachePoint?: SharedV3ProviderOptions,
): LanguageModelV3Prompt {
  const prompt: LanguageModelV3Prompt = [{ role: 'system', content: system }, ...messages.flatMap(convert)];
  const cached = [0, prompt.length - 1];
  return prompt.map((message, index) =>
    cached.includes(index) ? { ...message, providerOptions: cachePoint } : message,
  );
}

function convert(message: Message): LanguageModelV3Message[] {
  if (message.role === 'user') return [{ role: 'user', content: [{ type: 'text', text: message.text }] }];
  if (message.parts.every(({ type }) => type === 'reasoning')) return [];

  const reply: LanguageModelV3Message = {
    role: 'assistant',
    content: message.parts.map((part) =>
      part.type === 'tool-call'
        ? { type: 'tool-call', ...identify(part), input: inputOf(part), providerOptions: part.providerOptions }
        : part,
    ),
  };
  const results = listToolCalls(message).map((call, index) => {
    const { output = '', failed } = message.results[index] ?? {};
    // Most wire formats have no flag for an error.
    const result = failed
      ? { type: 'error-text' as const, value: `Error: ${output}` }
      : { type: 'text' as const, value: output };
    return { type: 'tool-result' as const, ...identify(call), output: result };
  });
  return results.length ? [reply, { role: 'tool', content: results }] : [reply];
}

// A broken call goes back well-formed, or the provider would refuse every later request. Its result says what was wrong.
const identify = ({ id, name }: ToolCall): { toolCallId: string; toolName: string } => ({
  toolCallId: id,
  toolName: name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed',
});

function inputOf(call: ToolCall): unknown {
  try {
    return call.arguments.trimStart().startsWith('{') ? JSON.parse(call.arguments) : {};
  } catch {
    return {};
  }
}
