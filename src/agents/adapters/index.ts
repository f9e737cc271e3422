import type { Tool } from '../../lib/config/schema.js';
import type { Adapter } from './adapter.js';
import { amp } from './amp.js';
import { builtin } from './builtin.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import { gemini } from './gemini.js';
import { opencode } from './opencode.js';
import { pi } from './pi.js';

/** In the order in which an installed one is chosen. */
export const ADAPTERS: Partial<Record<Tool, Adapter>> = { claude, amp, codex, pi, opencode, gemini, builtin };

export function getAdapter(tool: string): Adapter {
  const adapter = ADAPTERS[tool as Tool];
  if (!adapter) throw new Error(`There is no adapter for the agent "${tool}".`);
  return adapter;
}
