import { pieces } from './pieces.js';
import type { FullAnswer, StreamEvent, Wire } from './types.js';

const ERROR_CODES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'invalid_api_key',
  429: 'rate_limit_exceeded',
};

const error: Wire['error'] = ({ status, code = ERROR_CODES[status] ?? 'server_error', message, details }) => ({
  error: { type: code, code, message, ...details },
});

function completion({ id, model, text, calls, usage }: FullAnswer) {
  const tool_calls = calls.map((call, index) => ({
    index,
    id: call.id,
    type: 'function',
    function: { name: call.name, arguments: JSON.stringify(call.input) },
  }));
  return {
    head: { id: `chatcmpl-${id}`, created: 1, model },
    message: { role: 'assistant', content: text, ...(calls.length > 0 && { tool_calls }) },
    finish_reason: calls.length > 0 ? 'tool_calls' : 'stop',
    usage: {
      prompt_tokens: usage.input + usage.cached,
      prompt_tokens_details: { cached_tokens: usage.cached },
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.cached + usage.output,
    },
  };
}

export const chat: Wire = {
  path: /\/chat\/completions$/,
  whole(answer) {
    const { head, message, finish_reason, usage } = completion(answer);
    return { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage };
  },
  stream(answer) {
    const { head, message, finish_reason, usage } = completion(answer);
    const chunk = (choice: object) => ({
      ...head,
      object: 'chat.completion.chunk',
      choices: [{ index: 0, ...choice }],
    });
    return [
      ...pieces(answer.text).map((content) => chunk({ delta: { role: 'assistant', content } })),
      chunk({ delta: { ...message, content: '' } }),
      { ...chunk({ delta: {}, finish_reason }), usage },
      '[DONE]',
    ];
  },
  error,
};

function response({ id, model, text, calls, usage }: FullAnswer) {
  const content = [{ type: 'output_text', text, annotations: [] }];
  const output = [
    ...(text ? [{ type: 'message' as const, id: `msg_${id}`, role: 'assistant', content }] : []),
    ...calls.map(({ id, name, input }) => ({
      id: `item_${id}`,
      call_id: id,
      name,
      ...(typeof input === 'string'
        ? { type: 'custom_tool_call' as const, input }
        : { type: 'function_call' as const, arguments: JSON.stringify(input) }),
    })),
  ];
  return {
    id: `resp_${id}`,
    created_at: 1,
    model,
    status: 'completed',
    output: output.map((item) => ({ ...item, status: 'completed' })),
    usage: {
      input_tokens: usage.input + usage.cached,
      input_tokens_details: { cached_tokens: usage.cached },
      output_tokens: usage.output,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: usage.input + usage.cached + usage.output,
    },
  };
}

export const responses: Wire = {
  path: /\/responses$/,
  whole: response,
  stream(answer) {
    const done = response(answer);
    const items = done.output.flatMap((item, output_index): StreamEvent[] => {
      const isText = item.type === 'message';
      const place = { item_id: item.id, output_index, content_index: 0 };
      return [
        { type: 'response.output_item.added', output_index, item: isText ? { ...item, content: [] } : item },
        ...pieces(isText ? answer.text : '').map((delta) => ({ type: 'response.output_text.delta', ...place, delta })),
        { type: 'response.output_item.done', output_index, item },
      ];
    });
    return [
      { type: 'response.created', response: { ...done, status: 'in_progress', output: [], usage: null } },
      ...items,
      { type: 'response.completed', response: done },
    ];
  },
  error,
};
