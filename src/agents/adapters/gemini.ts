import { packageFile } from '../../lib/files.js';
import { summarizeInput, flag, fromNpm, toParser, type Adapter } from './adapter.js';
import { failed } from '../output/classify-error.js';
import type { AgentEvent } from '../types.js';

interface Result {
  type: 'result';
  status: string;
  error?: { type?: string; message: string };
  stats?: { total_tokens?: number };
}

type Line =
  | { type: 'message'; role: string; content: string }
  | { type: 'tool_use'; tool_name: string; parameters?: Record<string, unknown> }
  | Result;

const signIn =
  'Set GEMINI_API_KEY. Signing in with Google now works only with a Code Assist licence of an organisation.';

const readOnly = (): string[] => [
  '--approval-mode',
  'default',
  '--admin-policy',
  packageFile('assets', 'gemini-read-only.toml'),
];

function outcomeOf({ status, error }: Result): AgentEvent[] {
  if (status === 'success') return [{ type: 'outcome', finalText: '' }];
  // Its answer to being stopped, which is no trouble of its own.
  if (error?.type === 'FatalCancellationError') return [];
  return [failed({ message: error?.message ?? 'Gemini failed and gave no reason.' }, signIn)];
}

function parse(line: Line): AgentEvent[] {
  switch (line.type) {
    case 'message':
      return line.role === 'assistant' ? [{ type: 'text', text: line.content, isPiece: true }] : [];
    case 'tool_use':
      return [{ type: 'tool', name: line.tool_name, detail: summarizeInput(line.parameters) }];
    case 'result':
      return [{ type: 'usage', tokens: line.stats?.total_tokens }, ...outcomeOf(line)];
    default:
      return [];
  }
}

export const gemini: Adapter = {
  program: fromNpm('gemini', '@google/gemini-cli'),
  signIn,
  reportsCost: false,
  command: ({ role, model, readable }) => ({
    argv: [
      'gemini',
      ...['--output-format', 'stream-json', '--skip-trust'],
      ...(role === 'implement' ? ['--approval-mode', 'yolo'] : readOnly()),
      ...flag('-m', model),
      ...readable.flatMap((folder) => ['--include-directories', folder]),
    ],
    env: {},
  }),
  createParser: () => toParser(parse),
};
