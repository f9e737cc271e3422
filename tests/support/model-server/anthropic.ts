import { pieces } from './pieces.js';
import type { FullAnswer, Wire } from './types.js';

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

function whole({ id, model, text, calls, usage }: FullAnswer) {
  return {
    id: `msg_${id}`,
    type: 'message',
    role: 'assistant',
    model,
    content: [
      ...(text ? [{ type: 'text' as const, text }] : []),
      ...calls.map((call) => ({ type: 'tool_use' as const, ...call })),
    ],
    stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
    usage: { input_tokens: usage.input, cache_read_input_tokens: usage.cached, output_tokens: usage.output },
  };
}

export const anthropic: Wire = {
  path: /\/messages$/,
  whole,
  stream(answer) {
    const { content, stop_reason, usage, ...message } = whole(answer);
    const blocks = content.flatMap((block, index) => {
      const isText = block.type === 'text';
      const deltas = isText
        ? pieces(block.text).map((text) => ({ type: 'text_delta', text }))
        : pieces(JSON.stringify(block.input)).map((partial_json) => ({ type: 'input_json_delta', partial_json }));
      return [
        { type: 'content_block_start', index, content_block: { ...block, ...(isText ? { text: '' } : { input: {} }) } },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ];
    });
    return [
      { type: 'message_start', message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } },
      ...blocks,
      { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: usage.output_tokens } },
      { type: 'message_stop' },
    ];
  },
  error: ({ status, code, message, details }) => ({
    type: 'error',
    error: { type: code ?? ERROR_TYPES[status] ?? 'api_error', message, ...details },
  }),
};
