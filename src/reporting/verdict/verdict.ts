// The answer to "merge or not", which the report and the run's last lines both give.
import { quote } from 'shell-quote';
import { plural } from '../../lib/text.js';
import type { StoredRun } from '../../run/store.js';
import type { SuggestedCommand } from '../action-items.js';
import type { Tone } from '../event-text.js';
import type { RunStatus } from '../status.js';
import { command } from '../task-names.js';
import { listCautions, type Caution } from './cautions.js';
import { readStanding, type Standing } from './standing.js';

interface Answer {
  tone: Tone;
  headline: string;
  reason: string;
  next?: SuggestedCommand;
}

export interface Verdict extends Answer {
  standing?: Standing;
  cautions: Caution[];
}

const NOT_READY = 'Not ready to merge';

export async function reachVerdict(run: StoredRun, status: RunStatus): Promise<Verdict> {
  const standing = await readStanding(run);
  const cautions = await listCautions(run, status, standing);
  const isComplete = status.state === 'complete' && status.done === status.total;
  const answer = isComplete ? judgeBranch(run, cautions, standing) : judgeUnfinishedRun(status);
  return { ...answer, standing, cautions };
}

function judgeUnfinishedRun({ run, state, done, total, needsPerson, resume }: RunStatus): Answer {
  const next = resume
    ? { command: resume, purpose: needsPerson.length ? 'carry on, once you have seen to the above' : 'carry on' }
    : { command: command('status', run, '--watch'), purpose: 'follow the run' };
  const left = total - done;
  const reason = left
    ? `${plural(left, 'task')} ${left === 1 ? 'is' : 'are'} not done.`
    : 'Every task has landed, but the run is not complete.';
  const isUnderWay = state === 'running' || state === 'waiting';
  return { tone: isUnderWay ? 'plain' : 'bad', headline: isUnderWay ? 'Still under way' : NOT_READY, reason, next };
}

function judgeBranch({ id, manifest }: StoredRun, cautions: Caution[], standing?: Standing): Answer {
  if (!standing) return judgeWork('Ready', cautions);
  const { base, ahead, behind, conflicts } = standing;
  const { forkedFrom } = manifest;
  const suggest = (verb: string): string => command(verb, id, ...(forkedFrom ? [] : ['--base', quote([base])]));
  if (!ahead) return { tone: 'good', headline: 'Merged', reason: `${base} holds all of the run's work.` };
  if (!behind) {
    const next = { command: suggest('merge'), purpose: `move ${base} to the branch` };
    return { ...judgeWork('Ready to merge', cautions), next };
  }
  return {
    tone: conflicts.length ? 'bad' : 'warning',
    headline: NOT_READY,
    reason: conflicts.length
      ? `Every task is done, but the branch conflicts with ${base}.`
      : `Every task is done, but ${base} has moved, and no check has seen the two together.`,
    next: { command: suggest('sync'), purpose: `bring ${base} in, through the checks` },
  };
}

function judgeWork(headline: string, cautions: Caution[]): Answer {
  if (!cautions.length) return { tone: 'good', headline, reason: 'Every task is done, and the loop has no doubts.' };
  const reason = `Every task is done, with ${plural(cautions.length, 'thing')} to read with care first.`;
  return { tone: 'warning', headline: `${headline}, with care`, reason };
}
