import type { RunState } from '../../run/run-state.js';
import type { Span } from '../attempt-history.js';
import { spanTitle, type Tone } from '../event-text.js';
import { getTaskName } from '../task-names.js';

export interface SpanVerdict {
  /** Such as "check (npm test): called off". */
  title: string;
  tone: Tone;
}

export function judgeSpan(span: Span, state: RunState, isLive: boolean): SpanVerdict {
  const { word, tone } = nameResult(span, state, isLive);
  return { title: `${spanTitle({ ...span, outcome: undefined })}${word ? `: ${word}` : ''}`, tone };
}

/** Only a check that passed is green, and only one that failed on the task's own account is red. */
function nameResult(
  { step, outcome, endedAt, commit, wasRepeated }: Span,
  state: RunState,
  isLive: boolean,
): { word?: string; tone: Tone } {
  const isCheck = step === 'check';
  if (endedAt === undefined && isLive) return { word: 'still running', tone: isCheck ? 'quiet' : 'plain' };
  if (endedAt === undefined || outcome === 'interrupted')
    return isCheck ? { word: 'called off', tone: 'quiet' } : { word: 'interrupted', tone: 'warning' };
  if (!isCheck) return { tone: 'plain' };

  switch (outcome) {
    case undefined:
      return { word: wasRepeated ? 'run again' : 'no verdict', tone: 'quiet' };
    case 'passed':
      return { word: 'passed', tone: 'good' };
    case 'excused':
      return { word: 'red before the run', tone: 'warning' };
    case 'no-tests':
      return { word: 'no tests yet', tone: 'warning' };
    case 'failed': {
      const ahead = listTasksAhead(state, commit).join(', ');
      return ahead
        ? { word: `failed on top of unlanded work of ${ahead}`, tone: 'warning' }
        : { word: 'failed', tone: 'bad' };
    }
  }
}

/** The ids of the tasks whose candidates lay under this one, and have not landed. */
function listTasksAhead(state: RunState, commit = ''): string[] {
  const ids = [];
  for (let at = state.commits.get(commit)?.parent ?? '', under; (under = state.commits.get(at)); at = under.parent) {
    if (state.landings.some((landing) => landing.commit === at)) break;
    ids.unshift(getTaskName(state, under.task).id);
  }
  return ids;
}
