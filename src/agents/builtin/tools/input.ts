import type { JSONSchema7, LanguageModelV3FunctionTool } from '@ai-sdk/provider';
import * as z from 'zod';
import { messageOf } from '../../../lib/errors.js';
import { oneLine } from '../../../lib/text.js';
import { Refusal } from '../guardrails/refusal.js';
import type { BuiltinTool } from './tool.js';

export function toToolDefinition({ name, description, input }: BuiltinTool): LanguageModelV3FunctionTool {
  const inputSchema = { ...z.toJSONSchema(input, { io: 'input' }), $schema: undefined } as JSONSchema7;
  // OpenAI would otherwise make every optional argument required.
  return { type: 'function', name, description, inputSchema, strict: false };
}

/** A null stands for an argument that was left out. */
export function parseInput({ name, input }: BuiltinTool, json: string): Record<string, unknown> {
  let value: unknown;
  try {
    value = JSON.parse(json.trim() || '{}', (_, field: unknown) => field ?? undefined);
  } catch (error) {
    throw new Refusal(`The arguments of ${name} are not valid JSON (${messageOf(error)}): ${oneLine(json, 200)}`);
  }
  const { data, error } = input.safeParse(value);
  if (error) throw new Refusal(`The arguments of ${name} are wrong:\n${z.prettifyError(error)}`);
  return data as Record<string, unknown>;
}
