// What an ended agent process comes to: its files are saved first, then it is judged.
import type { AgentReport, SelfReport } from '../../agents/types.js';
import type { JobResult } from '../../lib/process/types.js';
import type { AgentStart, AttemptFailure, ReviewFlag, Work } from '../../run/event-parts.js';
import type { EventBody } from '../../run/events.js';
import { findMerge } from '../../run/merges.js';
import { aboutTask, getRecord, listCandidatesUnder, type RunState } from '../../run/run-state.js';
import { getFinishedWork } from '../../run/task-state.js';
import { summarizePaths } from '../../workspace/lanes/ignored-files.js';
import type { Snapshot } from '../../workspace/lanes/snapshot.js';
import { detectTampering } from '../../workspace/tampering/detect.js';
import { findMergedFiles, reviewMerges, type MergeReview } from '../merge/review-merge.js';
import { deferForNeeds, failAttempt } from '../state/charge-attempt.js';
import { classifyInterruption } from './backoff.js';
import { classifyProcessFailure, classifyWorkFailure } from './classify-failure.js';
import { findProposals } from './find-proposals.js';
import { saveDamagedWork, saveWork, WITHHELD_BECAUSE, type AgentInLane, type SaveNeeds } from './save-work.js';

const REPLANS = 2;
const LONGEST_APPROACH = 20_000;
const FILES_RECORDED = 50;

export type ResultNeeds = SaveNeeds;

interface EndedAgent extends AgentInLane {
  result: JobResult<AgentReport>;
}

export async function recordAgentResult(run: ResultNeeds, ended: EndedAgent): Promise<void> {
  const { key, job, start, lane, result } = ended;
  const ref = run.stored.ref('attempts', key, job);
  const isLaneDamaged = start.step === 'implement' && !lane.isIntact;
  if (isLaneDamaged) await saveDamagedWork(run, ended);
  const snapshot = start.step === 'implement' && !isLaneDamaged ? await saveWork(run, ended, ref) : undefined;
  const merges = snapshot && (await reviewMerges(run, key, snapshot));
  const work = snapshot && { ...toWork(run.recorder.state, start, snapshot), ref, merged: merges?.merged };

  await run.backend.pull();
  const record = getRecord(run.recorder.state, key);
  // After a power cut, the files that the agent's report speaks of may be gone.
  const interruption = isLaneDamaged
    ? { cause: 'crash' as const, events: [] }
    : classifyInterruption(run.recorder.state, run.readSettings(), record, start, result);
  const isCurrent = record.job === job;
  const verdict = !isCurrent
    ? []
    : (interruption?.events ??
      (await (merges ? classifyWork(run, ended, snapshot, merges) : classifyAnswer(run, ended))));
  const { elapsedMs, report } = result;
  const proposals = snapshot ? await findProposals(run, ended, snapshot, report?.statement) : [];
  run.recorder.record(
    {
      type: 'agent-ended',
      task: key,
      job,
      log: start.log,
      usage: report?.usage ?? {},
      elapsedMs,
      work,
      interrupted: interruption?.cause,
    },
    ...verdict,
    ...proposals,
  );
}

function toWork(state: RunState, start: AgentStart, snapshot: Snapshot): Omit<Work, 'ref' | 'merged'> {
  const { commit, base, conflicts, undecided, changed, ignored, withheld } = snapshot;
  // An agent may have changed nothing because a candidate under it did the job, so it needs all of them.
  const under = changed.length ? [] : listCandidatesUnder(state, start.onto ?? start.base).map(({ task }) => task);
  return {
    commit,
    base,
    conflicts,
    undecided,
    files: changed.slice(0, FILES_RECORDED),
    ignored: summarizePaths(ignored).slice(0, FILES_RECORDED),
    withheld: withheld
      .filter(({ violation }) => violation === 'key' || violation === 'large')
      .map(({ path, violation }) => `${path}, as ${WITHHELD_BECAUSE[violation]}`)
      .slice(0, FILES_RECORDED),
    wording: start.wording,
    needs: [...new Set([...start.needs, ...under])],
    builtOn: start.builtOn,
    lacks: start.lacks,
  };
}

async function classifyWork(
  run: ResultNeeds,
  { key, start, result }: EndedAgent,
  snapshot: Snapshot,
  merges: MergeReview,
): Promise<EventBody[]> {
  const about = aboutTask(run.recorder.state, key);
  const fail = (failure: AttemptFailure): EventBody[] =>
    failAttempt(run.recorder.state, run.readSettings(), key, { log: start.log, ...failure }, start);
  const statement = result.report?.statement;
  const processFailure = classifyProcessFailure(result, run.readSettings());
  if (processFailure || !statement)
    return fail(processFailure ?? { cause: 'agent', message: 'The agent left no report.' });
  if (statement.outcome === 'question') return [about({ type: 'asked', question: statement.summary })];
  const workFailure = classifyWorkFailure(statement, snapshot);
  // A merge is work even if it leaves every file as it was.
  const isOnlyMerge = merges.merged.length > 0 && workFailure?.cause === 'no-change';
  const failure = (isOnlyMerge ? undefined : workFailure) ?? merges.failure;
  const mayWait = statement.outcome === 'needs' && failure?.cause !== 'guard';
  const deferred = mayWait && deferForNeeds(run.recorder.state, key, statement, start.lacks);
  if (deferred) return [deferred];
  return failure
    ? fail(failure).map((event) => (event.type === 'attempt-failed' ? { ...event, statement } : event))
    : [about({ type: 'attempt-finished', statement, doubts: await findReviewFlags(run, key, snapshot, merges) })];
}

async function findReviewFlags(
  run: ResultNeeds,
  key: string,
  { commit, base, changed, undecided }: Snapshot,
  { merged, flags }: MergeReview,
): Promise<ReviewFlag[]> {
  const { repository, recorder } = run;
  const settings = run.readSettings();
  const isBaseMerge = findMerge(recorder.state, key);
  const undecidedFlags: ReviewFlag[] =
    undecided.length && !isBaseMerge ? [{ kind: 'conflict', detail: `left as it was: ${undecided.join(', ')}` }] : [];
  if (!changed.length) return [{ kind: 'unchanged', detail: 'nothing was changed' }, ...flags, ...undecidedFlags];
  const byGit = isBaseMerge && (await findMergedFiles(run, key, { base, merged }));
  const doubts: ReviewFlag[] = await detectTampering({
    before: repository.files(byGit ?? base),
    after: repository.files(commit),
    changed: byGit ? await repository.changedPaths(byGit, commit) : changed,
    folder: run.stored.manifest.folder,
    namedChecks: settings.checks ?? [],
  });
  if (settings.review.includes('result')) doubts.push({ kind: 'result', detail: 'the result is to be reviewed' });
  return [...doubts, ...flags, ...undecidedFlags];
}

/** For the read-only steps. Anything but a clear yes is a no. */
function classifyAnswer(run: ResultNeeds, { key, start, result }: EndedAgent): EventBody[] {
  const about = aboutTask(run.recorder.state, key);
  const record = getRecord(run.recorder.state, key);
  const { replans, work } = record;
  const processFailure = classifyProcessFailure(result, run.readSettings());
  const statement: SelfReport | undefined = processFailure ? undefined : result.report?.statement;
  const approved = statement?.approves === true;
  const reasons =
    processFailure?.message ??
    (statement?.approves === undefined ? 'The reviewer gave no clear verdict.' : statement.summary);

  if (start.step === 'second-opinion') {
    const doubts = getFinishedWork(record)
      ?.flags.map(({ detail }) => detail)
      .join('; ');
    const failure: AttemptFailure = {
      cause: 'review',
      log: start.log,
      message: `A second opinion (${doubts}) did not approve. ${reasons}`,
    };
    return approved
      ? [about({ type: 'opinion-given', reasons })]
      : failAttempt(run.recorder.state, run.readSettings(), key, failure, work);
  }
  if (start.step === 'approach' && statement?.outcome === 'question')
    return [about({ type: 'asked', question: statement.summary })];
  const final = !approved && replans >= REPLANS;
  if (start.step === 'approach-review') return [about({ type: 'approach-judged', approved, reasons, final })];
  const text = statement && (result.report?.finalText.trim() || statement.summary).slice(-LONGEST_APPROACH);
  if (text) return [about({ type: 'approach-written', text })];
  return [
    about({
      type: 'approach-judged',
      approved: false,
      reasons: processFailure?.message ?? 'The agent wrote no approach.',
      final: replans >= REPLANS,
    }),
  ];
}
