import { parse as parseJsonc } from 'jsonc-parser';
import { failed, type ErrorOutput } from '../output/classify-error.js';
import type { AgentEvent } from '../types.js';
import { addCounts, flag, fromNpm, summarizeInput, toParser, type Adapter } from './adapter.js';

interface Step {
  reason?: string;
  cost?: number;
  tokens?: { input?: number; output?: number; reasoning?: number; cache?: { read?: number; write?: number } };
}

interface ApiError {
  name: string;
  data?: { message?: string; statusCode?: number; responseBody?: string; responseHeaders?: Record<string, string> };
}

type Line =
  | { type: 'text'; part: { text: string; synthetic?: boolean } }
  | { type: 'tool_use'; part: { tool: string; state?: { input?: Record<string, unknown> } } }
  | { type: 'step_finish'; part: Step }
  | { type: 'error'; error: ApiError };

const signIn = 'Run "opencode auth login", or set the API key of its provider.';
const READER = 'ralph-read-only';

/** An agent of our own, because the rules of an agent outrank the user's general ones, and "plan" has a shell. */
function withReader(given = '{}'): string {
  const config = parseJsonc(given) as { agent?: object } | undefined;
  // The tools of MCP servers are named server_tool.
  const permission = { edit: 'deny', bash: 'deny', task: 'deny', '*_*': 'deny', external_directory: 'allow' };
  return JSON.stringify({ ...config, agent: { ...config?.agent, [READER]: { mode: 'primary', permission } } });
}

function failureOf({ name, data = {} }: ApiError): ErrorOutput {
  const wait = Number(data.responseHeaders?.['retry-after']);
  return {
    message: data.message ?? name,
    status: data.statusCode ?? (name === 'ProviderAuthError' ? 401 : undefined),
    evidence: `${name} ${data.responseBody ?? ''}`,
    resetsAt: wait ? Date.now() + wait * 1000 : undefined,
  };
}

function endOfStep({ reason, cost, tokens }: Step): AgentEvent[] {
  const usage: AgentEvent = {
    type: 'usage',
    tokens: tokens && addCounts(tokens.input, tokens.output, tokens.reasoning, tokens.cache?.read, tokens.cache?.write),
    // A model with no known price costs 0.
    costUsd: cost || undefined,
  };
  // There is no closing event, and it exits 1 even after an error that it recovered from.
  return reason === 'stop' ? [usage, { type: 'outcome', finalText: '' }] : [usage];
}

function parse(line: Line): AgentEvent[] {
  switch (line.type) {
    case 'text':
      return line.part.synthetic ? [] : [{ type: 'text', text: line.part.text }];
    case 'tool_use':
      return [{ type: 'tool', name: line.part.tool, detail: summarizeInput(line.part.state?.input) }];
    case 'step_finish':
      return endOfStep(line.part);
    case 'error':
      return [failed(failureOf(line.error), signIn)];
    default:
      return [];
  }
}

export const opencode: Adapter = {
  program: fromNpm('opencode', 'opencode-ai'),
  signIn,
  reportsCost: true,
  command: ({ role, model, cwd, attemptId }) => ({
    argv: [
      'opencode',
      // A title saves the model call that would make one up.
      ...['run', '--format', 'json', '--auto', '--title', attemptId, '--dir', cwd],
      ...(role === 'implement' ? [] : ['--agent', READER]),
      ...flag('-m', model),
    ],
    env: { ...(role !== 'implement' && { OPENCODE_CONFIG_CONTENT: withReader(process.env.OPENCODE_CONFIG_CONTENT) }) },
  }),
  createParser: () => toParser(parse),
};
