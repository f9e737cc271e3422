// What a session stores. The objects are loose, so that a field which only another version knows is kept.
import * as z from 'zod';
import { PROVIDERS } from '../../lib/config/providers.js';
import type { ConversationEntry, ReplyPart, SessionEnding } from './types.js';

export const sessionRecordSchema = z.object({
  id: z.string(),
  /** Only a `user` session is offered for resuming. */
  kind: z.enum(['user', 'loop', 'dry-run']),
  workspace: z.string(),
  /** Unset until a model has worked in it. */
  provider: z.enum(PROVIDERS).optional(),
  model: z.string().optional(),
  baseUrl: z.string().optional(),
});

const tagged = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.looseObject({ type: z.literal(type), ...shape });

const text = z.string();
const count = z.int().min(0);
const usage = z.looseObject({ tokens: z.number().optional(), costUsd: z.number().optional() });
const providerOptions = z.record(z.string(), z.record(z.string(), z.json())).optional();

const replyPart: z.ZodType<ReplyPart> = z.discriminatedUnion('type', [
  tagged('text', { text, providerOptions }),
  tagged('reasoning', { text, providerOptions }),
  tagged('tool-call', { id: text, name: text, arguments: text, providerOptions }),
]);

const ending: z.ZodType<SessionEnding> = z.looseObject({
  outcome: z.enum(['done', 'failed', 'question', 'answered', 'cancelled']),
  summary: text,
});

const intent = z.discriminatedUnion('kind', [
  z.looseObject({ kind: z.literal('change'), file: text, digest: text, output: text }),
  z.looseObject({ kind: z.literal('command'), job: text }),
]);

export const entrySchema: z.ZodType<ConversationEntry> = z.discriminatedUnion('type', [
  tagged('prompt', {
    text,
    briefing: text.optional(),
    checks: z.array(z.looseObject({ command: text, folder: text })).optional(),
  }),
  tagged('note', { text }),
  tagged('reply', { parts: z.array(replyPart), usage, truncated: z.boolean().optional() }),
  tagged('intent', { intent }),
  tagged('result', { output: text, failed: z.boolean().optional(), ending: ending.optional() }),
  tagged('end', { ending }),
  tagged('commands-allowed', {}),
  tagged('overflow', {}),
  tagged('summary', { text, replaces: count, usage }),
  tagged('rewind', { to: count }),
]);
