import { join } from 'node:path';
import { failed } from '../output/classify-error.js';
import type { AgentEvent, Invocation } from '../types.js';
import { flag, fromNpm, summarizeInput, toParser, type Adapter, type Command, type Parser } from './adapter.js';
import { findCheckoutFolder, findNearestRule, readJsonSettings, settingsFolder, writeNote } from './checkout.js';

type Block = { type: 'text'; text: string } | { type: 'tool_use'; name: string; input?: Record<string, unknown> };
type Counts = { total_tokens?: number };

/** It looks like Claude Code's stream, but its input tokens include cached ones, and its errors have another shape. */
type Line =
  | { type: 'assistant'; message: { content: Block[]; usage?: Counts } }
  | { type: 'result'; is_error?: boolean; result?: string; error?: { message?: string }; usage?: Counts };

const signIn = 'Run "qwen" and sign in with /auth, or set the API key of its provider.';
/** How it shows a failed request, as if the model had said it. */
const API_ERROR = /^\[API Error: /;

const READ_ONLY = [
  ...['--approval-mode', 'default', '--allowed-mcp-server-names', 'none'],
  // Named here, they stay away whatever the user's settings allow.
  ...['--exclude-tools', 'edit,write_file,notebook_edit,run_shell_command,monitor,agent,enter_worktree,manage_memory'],
];

function createParser(): Parser {
  let reportedTokens = 0;

  function readBlock(block: Block): AgentEvent[] {
    if (block.type === 'tool_use') return [{ type: 'tool', name: block.name, detail: summarizeInput(block.input) }];
    if (block.type !== 'text') return [];
    return [API_ERROR.test(block.text) ? failed({ message: block.text }, signIn) : { type: 'text', text: block.text }];
  }

  return toParser((line: Line): AgentEvent[] => {
    if (line.type === 'assistant') {
      const tokens = line.message.usage?.total_tokens;
      reportedTokens += tokens ?? 0;
      return [{ type: 'usage', tokens }, ...line.message.content.flatMap(readBlock)];
    }
    if (line.type !== 'result') return [];
    const { result = '', error, usage } = line;
    const message = error?.message ?? (result || 'Qwen Code failed and gave no reason.');
    return [
      { type: 'usage', tokens: usage?.total_tokens && Math.max(0, usage.total_tokens - reportedTokens) },
      line.is_error || API_ERROR.test(result) ? failed({ message }, signIn) : { type: 'outcome', finalText: result },
    ];
  });
}

/** With folder trust turned on, the rules about the checkout have to hold for the lane. */
function carryTrustOver(invocation: Invocation): Command['env'] {
  const { lane } = invocation;
  const file =
    process.env.QWEN_CODE_TRUSTED_FOLDERS_PATH ?? join(settingsFolder('QWEN_HOME', '.qwen'), 'trustedFolders.json');
  const rules = Object.entries(readJsonSettings(file)).map(([path, level]): [string, unknown] =>
    level === 'TRUST_PARENT' ? [join(path, '..'), 'TRUST_FOLDER'] : [path, level],
  );
  const level = findNearestRule(rules, findCheckoutFolder(invocation));
  if (!lane || !level) return {};
  return { QWEN_CODE_TRUSTED_FOLDERS_PATH: writeNote(lane, 'qwen-trust.json', { [lane.root]: level }) };
}

export const qwen: Adapter = {
  program: fromNpm('qwen', '@qwen-code/qwen-code'),
  signIn,
  reportsCost: false,
  command: (invocation) => ({
    argv: [
      'qwen',
      ...['--output-format', 'stream-json', '--chat-recording=false'],
      ...(invocation.role === 'implement' ? ['--approval-mode', 'yolo'] : READ_ONLY),
      ...flag('-m', invocation.model),
      ...invocation.readable.flatMap((folder) => ['--include-directories', folder]),
    ],
    env: { QWEN_CODE_SUPPRESS_YOLO_WARNING: '1', ...carryTrustOver(invocation) },
  }),
  createParser,
};
