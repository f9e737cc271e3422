import { homedir } from 'node:os';
import ms from 'ms';
import * as z from 'zod';
import { PROVIDERS } from './providers.js';

/** In the order in which an installed one is chosen. */
export const TOOLS = [
  'claude',
  'amp',
  'codex',
  'pi',
  'opencode',
  'gemini',
  'qwen',
  'copilot',
  'cursor',
  'kiro',
  'goose',
  'acp',
  'builtin',
] as const;

const text = z.string().trim().min(1, 'must not be empty');
const list = <T extends z.ZodType>(item: T) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]) as unknown, z.array(item));
// Flags arrive as strings.
const number = (rule: z.ZodNumber) =>
  z.preprocess((value) => (typeof value === 'string' && value.trim() && !isNaN(+value) ? +value : value), rule);
const count = number(z.number().int().min(1));

/** `90s`, `30m` or `2h`, as milliseconds. A bare number could mean any of them, so it is refused. */
const duration = z.coerce
  .string()
  .transform((value) => (/^\d.*[a-z]$/i.test(value) ? ms(value as ms.StringValue) : NaN))
  .pipe(z.number('expected a time with its unit, such as 90s, 30m or 2h').positive().max(ms('7d')));

const absolutePath = text
  .regex(/^(\/|~(\/|$))/, 'expected a path that begins with / or ~/')
  .transform((path) => path.replace(/^~/, () => homedir()));

const tool = z.enum(TOOLS);

export const settingsSchema = z.strictObject({
  tool: tool.optional(),
  model: text.optional(),
  /** For a task's first attempt, its second, and so on. */
  models: z
    .preprocess((value) => (typeof value === 'string' ? value.split(',') : value), z.array(text).min(1))
    .optional(),
  agent_cmd: text.optional(),
  acp_cmd: text.optional(),
  billing: z.enum(['subscription', 'api-key']).optional(),
  fallback: tool.optional(),
  reviewer_tool: tool.optional(),
  reviewer_model: text.optional(),
  reviewer_cmd: text.optional(),
  prompt: text.optional(),

  checks: list(text).optional(),
  plan_checks: z.boolean().default(false),
  allow_red: z.boolean().default(false),
  serial_checks: z.boolean().default(false),
  max_checks: count.optional(),
  /** An empty string means no set-up at all. */
  setup: z.string().optional(),
  /** Ignored paths that lanes get from the checkout. */
  copy: list(text).optional(),
  protect: list(text).default([]),
  review: list(z.enum(['plan', 'result'])).default([]),
  approve_each: z.boolean().default(false),

  branch: text.optional(),
  commit_message: text
    .regex(/^(?:[^{}\n]|\{(?:type|id|title)\})+$/, 'expected one line, with no fields but {type}, {id} and {title}')
    .optional(),
  keep_going: z.boolean().default(false),
  parallel: count.default(1),
  independent: z.boolean().default(false),
  guess_order: z.boolean().default(true),
  optional_tasks: z.boolean().default(false),
  accept_proposals: number(z.number().int().min(0)).default(0),
  allow_dirty: z.boolean().default(false),
  pr: z.boolean().default(false),
  notify: z.strictObject({ webhook: z.url().optional(), command: text.optional() }).prefault({}),

  attempts: count.default(3),
  max_iterations: count.optional(),
  budget: number(z.number().positive()).optional(),
  token_budget: count.optional(),
  timeout: duration.prefault('30m'),
  idle_timeout: duration.prefault('15m'),
  check_timeout: duration.prefault('20m'),
  setup_timeout: duration.prefault('20m'),

  sandbox: z
    .strictObject({
      enabled: z.boolean().default(true),
      write: list(absolutePath).default([]),
      read: list(absolutePath).default([]),
    })
    .prefault({}),

  temporal_path: text.optional(),
  temporal_ui: z.url().optional(),

  defaults: z
    .strictObject({ provider: z.enum(PROVIDERS).optional(), confirm_overwrites: z.boolean().default(true) })
    .prefault({}),
  providers: z
    .partialRecord(
      z.enum(PROVIDERS),
      z.strictObject({ model: text.optional(), base_url: z.url().optional(), context_window: count.optional() }),
    )
    .default({}),
  search: z
    .strictObject({ brave_api_key_env: text.default('BRAVE_API_KEY'), serp_api_key_env: text.default('SERP_API_KEY') })
    .prefault({}),
  session: z.strictObject({ auto_resume: z.boolean().default(false), clean_after_days: count.optional() }).prefault({}),
  compaction: z
    .strictObject({
      enabled: z.boolean().default(true),
      threshold_pct: z.number().min(1).max(100).default(80),
      keep_recent_turns: count.default(3),
    })
    .prefault({}),
  checkpoints: z.strictObject({ auto_checkpoint_before_destructive: z.boolean().default(false) }).prefault({}),
});

export type Settings = z.output<typeof settingsSchema>;
/** Settings as a file or the command line gives them, before defaults and validation. */
export type RawSettings = Partial<Record<keyof Settings, unknown>>;
export type Tool = (typeof TOOLS)[number];
