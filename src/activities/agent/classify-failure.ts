// Why an attempt falls short before any check has run.
import ms from 'ms';
import type { AgentReport, SelfReport } from '../../agents/types.js';
import type { Settings } from '../../lib/config/schema.js';
import type { JobResult } from '../../lib/process/types.js';
import { oneLine } from '../../lib/text.js';
import type { AttemptFailure } from '../../run/event-parts.js';
import type { Snapshot } from '../../workspace/lanes/snapshot.js';

export function classifyProcessFailure(
  { end, report }: JobResult<AgentReport>,
  settings: Settings,
): AttemptFailure | undefined {
  if (end === 'timeout')
    return { cause: 'timeout', message: `The agent timed out: its time limit is ${ms(settings.timeout)}.` };
  if (end === 'idle')
    return {
      cause: 'timeout',
      message: `The agent timed out: it was idle, printing nothing, for ${ms(settings.idle_timeout)}.`,
    };
  if (end !== 'exited') return { cause: 'agent', message: 'The agent was killed, time after time.' };
  const trouble = report?.trouble;
  if (trouble?.kind === 'context')
    return { cause: 'too-large', message: 'The agent ran out of context. Go on from its files.' };
  return trouble && { cause: 'agent', message: oneLine(trouble.message, 600) };
}

export function classifyWorkFailure(
  { outcome, summary, needs }: SelfReport,
  snapshot: Snapshot,
): AttemptFailure | undefined {
  const { changed, conflicts, unfinished, withheld, sideCommits } = snapshot;
  const pathsWith = (wanted: string): string =>
    withheld
      .filter(({ violation }) => violation === wanted)
      .map(({ path }) => path)
      .join(', ');
  const said = oneLine(summary, 4000);

  if (pathsWith('protected'))
    return { cause: 'guard', message: `It changed protected paths, which were put back: ${pathsWith('protected')}.` };
  if (pathsWith('secret'))
    return {
      cause: 'guard',
      message: `It wrote a secret into ${pathsWith('secret')}, so those changes were left out.`,
    };
  if (outcome === 'handoff')
    return { cause: 'too-large', message: `The agent found the task too large, and handed off: ${said}` };
  if (outcome === 'unclear')
    return { cause: 'unfinished', message: `The agent did not say that it had finished. ${said}` };
  if (outcome === 'blocked') return { cause: 'stuck', message: `The agent cannot go on. ${said}` };
  if (outcome === 'needs')
    return {
      cause: 'unfinished',
      message: `The agent needs ${oneLine(needs?.join(', ') ?? 'other tasks', 200)} first. ${said}`,
    };
  if (outcome === 'partly') return { cause: 'unfinished', message: `The agent did only part of the task. ${said}` };
  if (unfinished) return { cause: 'unfinished', message: `The agent left a ${unfinished} half done.` };
  if (conflicts.length) return { cause: 'conflict', message: `Conflict markers remain in ${conflicts.join(', ')}.` };
  if (changed.length || outcome === 'unchanged') return undefined;
  const hint = sideCommits
    ? 'Work that is stashed or on another branch does not count.'
    : 'If nothing needs changing, the outcome is "unchanged".';
  return {
    cause: 'no-change',
    message: `The agent said it had finished, but changed nothing. ${hint}${said && ` It said: ${said}`}`,
  };
}
