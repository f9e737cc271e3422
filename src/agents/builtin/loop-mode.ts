// How the loop runs the built-in agent: one session is one attempt, and the loop gives all of its settings.
import { UsageError } from '../../lib/errors.js';
import { writeRecord } from '../../lib/files.js';
import { findRepositoryRoot } from '../../lib/repository-root.js';
import { INVOCATION_VARIABLE } from '../adapters/builtin.js';
import type { Invocation, SelfReport } from '../types.js';
import { realPath } from './guardrails/paths.js';
import { hasPrice } from './model/catalogue.js';
import { chooseModel } from './model/choice.js';
import { loopSessionId, readSession, type SessionRecord } from './sessions.js';
import { DEFAULT_TURNS, type SessionSetup } from './setup.js';
import type { ConversationEntry, Emit, Pause, SessionCheck, SessionEnding } from './types.js';

/** The loop waits out anything longer, on a durable timer. */
const LONGEST_WAIT_MS = 60_000;

export function setUpAttempt(json: string, emit: Emit): { record: SessionRecord; setup: SessionSetup } {
  const { settings, role, model, attemptId, readable, budgetUsd, budgetTokens, ...given } = JSON.parse(
    json,
  ) as Invocation;
  const choice = chooseModel(settings, model, process.env);
  if (budgetUsd && !hasPrice(choice))
    throw new UsageError(
      `--budget cannot be kept: the price of ${choice.model} is unknown. Give --token-budget instead.`,
    );

  const cwd = realPath(given.cwd);
  const root = findRepositoryRoot(cwd) ?? cwd;
  const id = loopSessionId(attemptId);
  const formerRoot = readSession(id)?.workspace;
  const setup: SessionSetup = {
    settings,
    choice,
    role,
    workspace: { root, cwd, readable: readable.map(realPath), formerRoot },
    policy: { dryRun: false, confirmChanges: false, confirmCommands: false, autoCheckpoint: false },
    limits: { turns: DEFAULT_TURNS, costUsd: budgetUsd, tokens: budgetTokens, longestWaitMs: LONGEST_WAIT_MS },
    checks: process.env.RALPH_CHECKS ? (JSON.parse(process.env.RALPH_CHECKS) as SessionCheck[]) : undefined,
    acceptsAnswer: role !== 'implement',
    env: { ...process.env, [INVOCATION_VARIABLE]: undefined },
    emit,
  };
  const { provider, baseUrl } = choice;
  return { record: { id, kind: 'loop', workspace: root, provider, model: choice.model, baseUrl }, setup };
}

/** A later process of the attempt is given the prompt again. Only paths and the user's guidance can have changed. */
export function findNewPromptText(prompt: string, entries: ConversationEntry[]): string | undefined {
  const told = entries.flatMap((entry) =>
    entry.type === 'prompt' || entry.type === 'note' ? entry.text.split('\n') : [],
  );
  const lines = prompt.split('\n').filter((line) => line.trim() && !told.includes(line));
  return lines.length
    ? `You were interrupted. These lines of your task are new or have changed:\n${lines.join('\n')}`
    : undefined;
}

/** Where the agent declared nothing, the loop reads its last words or its trouble instead. */
export function writeSelfReport(file: string, end: SessionEnding | Pause): void {
  const outcome = outcomeOf(end);
  if (!outcome) return;
  const { summary, learnings, patterns, approves, needs, proposals, unverified } = end as SessionEnding;
  writeRecord(file, { outcome, summary, learnings, patterns, approves, needs, proposals, unverified });
}

function outcomeOf(end: SessionEnding | Pause): SelfReport['outcome'] | undefined {
  switch (end.outcome) {
    case 'done':
      return end.unchanged ? 'unchanged' : 'finished';
    case 'failed':
      return end.needs?.length ? 'needs' : end.handoff ? 'handoff' : 'blocked';
    case 'question':
      return 'question';
    case 'turns':
      return 'partly';
    default:
      return undefined;
  }
}
