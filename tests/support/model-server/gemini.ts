import { pieces } from './pieces.js';
import type { FullAnswer, Wire } from './types.js';

const STATUSES: Record<number, string> = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  429: 'RESOURCE_EXHAUSTED',
  503: 'UNAVAILABLE',
};

function whole({ text, calls, usage }: FullAnswer) {
  const parts = [
    ...(text ? [{ text }] : []),
    ...calls.map(({ name, input }) => ({ functionCall: { name, args: input } })),
  ];
  return {
    candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }],
    usageMetadata: {
      promptTokenCount: usage.input + usage.cached,
      cachedContentTokenCount: usage.cached,
      candidatesTokenCount: usage.output,
      totalTokenCount: usage.input + usage.cached + usage.output,
    },
  };
}

export const gemini: Wire = {
  path: /:(streamG|g)enerateContent$/,
  whole,
  stream(answer) {
    const texts = pieces(answer.text);
    return [
      ...texts.slice(0, -1).map((text) => ({ candidates: [{ content: { role: 'model', parts: [{ text }] } }] })),
      whole({ ...answer, text: texts.at(-1) ?? '' }),
    ];
  },
  error: ({ status, code, message, details }) => ({
    error: { code: status, status: code ?? STATUSES[status] ?? 'INTERNAL', message, ...details },
  }),
};
