import { join } from 'node:path';
import { failed } from '../output/classify-error.js';
import type { AgentEvent, Invocation } from '../types.js';
import { addCounts, flag, fromNpm, summarizeInput, toParser, type Adapter } from './adapter.js';
import { findCheckoutFolder, findNearestRule, readJsonSettings, settingsFolder } from './checkout.js';

interface Message {
  role: string;
  content: { type: string; text?: string }[];
  stopReason?: string;
  errorMessage?: string;
  usage?: { input?: number; output?: number; cacheRead?: number; cacheWrite?: number; cost?: { total?: number } };
}

type Line =
  | { type: 'message_end'; message: Message }
  | { type: 'tool_execution_start'; toolName: string; args?: Record<string, unknown> };

const signIn = 'Run "pi" and sign in with /login, or set the API key of its provider.';

// Pi exits 0 whatever happened, so the last message's stop reason is the outcome.
function outcomeOf({ stopReason, errorMessage }: Message): AgentEvent[] {
  if (stopReason === 'toolUse') return [];
  if (stopReason === 'stop') return [{ type: 'outcome', finalText: '' }];
  return [failed({ message: errorMessage ?? `The model stopped early (${stopReason}).` }, signIn)];
}

function parse(line: Line): AgentEvent[] {
  if (line.type === 'tool_execution_start')
    return [{ type: 'tool', name: line.toolName, detail: summarizeInput(line.args) }];
  if (line.type !== 'message_end' || line.message.role !== 'assistant') return [];
  const { content, usage } = line.message;
  return [
    { type: 'text', text: content.flatMap((block) => block.text ?? []).join('\n') },
    {
      type: 'usage',
      tokens: usage && addCounts(usage.input, usage.output, usage.cacheRead, usage.cacheWrite),
      // A model with no known price costs 0.
      costUsd: usage?.cost?.total || undefined,
    },
    ...outcomeOf(line.message),
  ];
}

/** Pi skips a project's `.pi/` unless it trusts the folder. What the user decided for the checkout holds in the lane. */
function carryTrustOver(invocation: Invocation): string[] {
  const decisions = readJsonSettings(join(settingsFolder('PI_CODING_AGENT_DIR', '.pi/agent'), 'trust.json'));
  const isTrusted = findNearestRule(Object.entries(decisions), findCheckoutFolder(invocation));
  return isTrusted === undefined ? [] : [isTrusted === true ? '--approve' : '--no-approve'];
}

export const pi: Adapter = {
  program: fromNpm('pi', '@earendil-works/pi-coding-agent'),
  signIn,
  reportsCost: true,
  command: (invocation) => ({
    argv: [
      'pi',
      ...['-p', '--mode', 'json', '--no-session'],
      ...(invocation.role === 'implement' ? [] : ['--tools', 'read,grep,find,ls']),
      ...carryTrustOver(invocation),
      ...flag('--model', invocation.model),
    ],
    env: {},
  }),
  createParser: () => toParser(parse),
};
