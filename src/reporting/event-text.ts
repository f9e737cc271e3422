import { listSome } from '../lib/lists.js';
import { oneLine, plural, shortCommit } from '../lib/text.js';
import type { EventOfType } from '../run/events.js';
import type { Span } from './attempt-history.js';
import { dateTime, duration, spendingText, toCost } from './format.js';
import type { WatchEvent } from './watch.js';

export type Tone = 'plain' | 'quiet' | 'good' | 'warning' | 'bad';

export interface Sentence {
  tone: Tone;
  /** May hold anything that a plan or an agent wrote, line breaks included. */
  text: string;
}

export const PHASES: Record<Span['step'], string> = {
  approach: 'planning',
  'approach-review': 'plan review',
  implement: 'working',
  'second-opinion': 'second opinion',
  check: 'checking',
};

/** Such as "agent (claude)" or "check (npm test): failed". */
export function spanTitle({ step, name, outcome }: Span): string {
  const what = step === 'implement' ? 'agent' : step === 'check' ? step : PHASES[step];
  return `${what} (${oneLine(name, 100)})${outcome ? `: ${outcome}` : ''}`;
}

const TONES: Record<string, Tone> = {
  complete: 'good',
  done: 'good',
  passed: 'good',
  failed: 'bad',
  halted: 'bad',
  running: 'plain',
  checking: 'plain',
  queued: 'plain',
  pending: 'quiet',
  optional: 'quiet',
};

/** The tone of a run's state, a task's status or a check's outcome. */
export const pickTone = (word: string): Tone => TONES[word] ?? 'warning';

export const agentName = (tool: string): string => (tool === 'command' ? 'your own command' : tool);

const say = (tone: Tone, text: string): Sentence => ({ tone, text });

/** An event in words, without its task's id. Undefined for what only the loop cares about. */
export function describeEvent(event: WatchEvent): Sentence | undefined {
  switch (event.type) {
    case 'run-started': {
      const lanes = event.parallel > 1 ? `, ${event.parallel} at a time` : '';
      return say('plain', `Agent: ${agentName(event.agent)}${lanes}${event.uiUrl ? `\nWeb UI: ${event.uiUrl}` : ''}`);
    }
    case 'plan-read': {
      const tasks = event.tasks.filter(({ done, leftOut }) => done || !leftOut);
      return say('plain', `Plan: ${plural(tasks.length, 'task')}, ${tasks.filter(({ done }) => done).length} done`);
    }
    case 'agent-started': {
      const what = event.step === 'implement' ? `attempt ${event.attempt}` : PHASES[event.step];
      return say('plain', `${what}: ${oneLine(event.title ?? '', 200)}`);
    }
    case 'agent-ended': {
      if (event.interrupted) return say('warning', 'the agent was interrupted; no attempt is spent');
      const isReported = event.usage.costUsd !== undefined || event.usage.tokens !== undefined;
      const spent = isReported ? `, ${spendingText(toCost(event.usage))}` : '';
      return say('quiet', `the agent ended after ${duration(event.elapsedMs)}${spent}`);
    }
    case 'attempt-finished':
      return event.doubts.length
        ? say('warning', `needs a second opinion: ${event.doubts.map(({ detail }) => detail).join('; ')}`)
        : undefined;
    case 'order-asked':
      return say('quiet', 'Asking the agent which tasks need which.');
    case 'order-answered':
      return say('plain', event.message);
    case 'deferred':
      return say('warning', event.message);
    case 'attempt-failed':
      if (event.wasEarly)
        return say(
          'warning',
          `failed before its turn, so it waits for that and no attempt is spent: ${event.failure.message}`,
        );
      if (event.awaits)
        return say('warning', `failed on work that has not landed, so it may not count: ${event.failure.message}`);
      if (!event.charged && !event.final) return say('warning', `goes round again: ${event.failure.message}`);
      return say('bad', `${event.final ? 'failed' : 'the attempt failed'}: ${event.failure.message}`);
    case 'stuck':
      return say('warning', `needs a person: ${event.failure.message}`);
    case 'proposed':
      return say('plain', `proposes: ${event.proposal.title}`);
    case 'proposal-added':
      return say('plain', `Added to the plan: ${event.title}`);
    case 'proposal-refused':
      return say('warning', event.message);
    case 'redo-requested':
      return say('plain', `opened again by you: ${event.reason}`);
    case 'done-by-hand':
      return say('plain', 'done by you');
    case 'merge-prepared': {
      const conflicts = event.work.conflicts.length ? `, with conflicts in ${listSome(event.work.conflicts)}` : '';
      const { isUpToDate, branch, commit } = event.merge;
      return say(
        'plain',
        isUpToDate ? 'Archiving the plan.' : `Merging ${branch} (${shortCommit(commit)})${conflicts}.`,
      );
    }
    case 'synced':
      return say('good', `The run's branch has the commits of ${event.branch}.`);
    case 'merged':
      return say(
        'good',
        event.isLeftToClone
          ? `The merge has passed as ${shortCommit(event.commit)}. \`ralph-temporal merge\` moves your own ${event.branch} to it, and leaves the push to you.`
          : `Merged: ${event.branch} has ${shortCommit(event.commit)}. Nothing was pushed.`,
      );
    case 'asked':
      return say('warning', `asks: ${event.question}`);
    case 'approach-judged':
      return event.approved
        ? say('quiet', 'the approach was accepted')
        : say('warning', `the approach was refused: ${event.reasons}`);
    case 'opinion-given':
      return say('quiet', `the second opinion agrees: ${event.reasons}`);
    case 'check-started':
      return say('quiet', `check: ${oneLine(event.command, 200)}`);
    case 'approval-wanted':
      return say('warning', `${shortCommit(event.commit)} awaits your approval`);
    case 'landed': {
      const weaker = event.weakerChecks?.length ? `: ${event.weakerChecks.join('; ')}` : '';
      const how = event.unchecked ? 'landed unchecked' : 'landed';
      return say(event.unchecked ? 'warning' : 'good', `${how} as ${shortCommit(event.commit)}${weaker}`);
    }
    case 'baseline':
      return event.red ? say('warning', describeRedBaseline(event)) : undefined;
    case 'held':
      return say(
        'warning',
        `${event.machine ? `${event.machine} waits` : 'Waiting'} for ${event.tool} until ${dateTime(event.until)}: ${event.message}`,
      );
    case 'worker-left':
      return say('bad', `The worker ${event.machine} takes no more work: ${event.message}`);
    case 'worker-returned':
      return say('plain', `The worker ${event.machine} is back.`);
    case 'tip-moved':
      return event.cause === 'others' ? say('warning', event.message) : undefined;
    case 'lagging':
      return say('warning', event.message);
    case 'notice':
      return say('plain', event.message);
    case 'halted':
      return say('bad', event.message);
    case 'paused':
      return say('warning', 'Paused: running attempts finish, and no more start.');
    case 'resumed':
      return say('plain', 'Resumed.');
    case 'stop-requested':
      return say('warning', 'Stopping.');
    case 'settings-changed':
      return say('plain', 'The settings were changed.');
    case 'steered':
      return say('plain', `guidance: ${event.text}`);
    case 'retried':
    case 'skipped':
    case 'approved':
      return say('plain', `${event.type} by you`);
    default:
      return undefined;
  }
}

export function describeRedBaseline({
  command,
  oldFailures = [],
  allows,
}: Omit<EventOfType<'baseline'>, 'type' | 'at' | 'red'>): string {
  const names = oldFailures.length ? ` (${listSome(oldFailures, 3)})` : '';
  const rule = Array.isArray(allows)
    ? 'No task may add a failure.'
    : allows === 'nothing'
      ? 'You named it, so a task lands only if it passes.'
      : 'It guards nothing until it first passes.';
  return `Already failing before the run: ${oneLine(command, 200)}${names}. ${rule}`;
}
