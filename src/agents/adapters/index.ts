import type { Tool } from '../../lib/config/schema.js';
import { acp, copilot, cursor, goose, kiro } from './acp.js';
import type { Adapter } from './adapter.js';
import { amp } from './amp.js';
import { builtin } from './builtin.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import { gemini } from './gemini.js';
import { opencode } from './opencode.js';
import { pi } from './pi.js';
import { qwen } from './qwen.js';

const ADAPTERS: Record<Tool, Adapter> = {
  claude,
  amp,
  codex,
  pi,
  opencode,
  gemini,
  qwen,
  copilot,
  cursor,
  kiro,
  goose,
  acp,
  builtin,
};

export function getAdapter(tool: string): Adapter {
  if (!Object.hasOwn(ADAPTERS, tool)) throw new Error(`There is no adapter for the agent "${tool}".`);
  return ADAPTERS[tool as Tool];
}
