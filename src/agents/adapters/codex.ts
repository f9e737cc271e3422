import { failed } from '../output/classify-error.js';
import type { AgentEvent } from '../types.js';
import { addCounts, flag, fromNpm, toParser, type Adapter } from './adapter.js';
import { carryTrustOver, codexBilling } from './codex-project.js';

type Item =
  | { type: 'agent_message'; text: string }
  | { type: 'command_execution'; command: string }
  | { type: 'file_change'; changes: { path: string }[] }
  | { type: 'mcp_tool_call'; server: string; tool: string }
  | { type: 'web_search'; query: string };

type Line =
  | { type: 'item.started' | 'item.completed'; item: Item }
  | { type: 'turn.completed'; usage?: { input_tokens?: number; output_tokens?: number } }
  | { type: 'turn.failed'; error: { message: string } }
  | { type: 'error'; message: string };

const signIn = 'Run "codex login", or set CODEX_API_KEY.';

function started(item: Item): AgentEvent[] {
  if (item.type === 'command_execution') return [{ type: 'tool', name: 'Shell', detail: item.command }];
  return item.type === 'mcp_tool_call' ? [{ type: 'tool', name: item.server, detail: item.tool }] : [];
}

function completed(item: Item): AgentEvent[] {
  if (item.type === 'agent_message') return [{ type: 'text', text: item.text }];
  if (item.type === 'web_search') return [{ type: 'tool', name: 'Search', detail: item.query }];
  return item.type === 'file_change'
    ? item.changes.map(({ path }) => ({ type: 'tool', name: 'Edit', detail: path }))
    : [];
}

function parse(line: Line): AgentEvent[] {
  switch (line.type) {
    case 'item.started':
      return started(line.item);
    case 'item.completed':
      return completed(line.item);
    case 'turn.completed':
      return [
        { type: 'usage', tokens: line.usage && addCounts(line.usage.input_tokens, line.usage.output_tokens) },
        { type: 'outcome', finalText: '' },
      ];
    case 'turn.failed':
      return [failed(line.error, signIn)];
    case 'error':
      return [failed(line, signIn)];
    default:
      return [];
  }
}

export const codex: Adapter = {
  program: fromNpm('codex', '@openai/codex'),
  billing: codexBilling,
  signIn,
  reportsCost: false,
  command: (invocation) => ({
    argv: [
      'codex',
      ...['exec', '--json', '--ephemeral', '--skip-git-repo-check'],
      ...(invocation.role === 'implement' ? ['--dangerously-bypass-approvals-and-sandbox'] : ['-s', 'read-only']),
      ...carryTrustOver(invocation),
      ...flag('-m', invocation.model),
      '-',
    ],
    env: {},
  }),
  createParser: () => toParser(parse),
};
