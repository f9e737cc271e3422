// What an ended agent process comes to: its files are saved first, then it is judged.
import type { AgentReport, SelfReport } from '../../agents/types.js';
import type { JobResult } from '../../lib/process/types.js';
import type { AttemptFailure, ReviewFlag } from '../../run/event-parts.js';
import type { EventBody } from '../../run/events.js';
import { aboutTask, getRecord, listCandidatesUnder } from '../../run/run-state.js';
import { getFinishedWork } from '../../run/task-state.js';
import { findMerge } from '../../run/merges.js';
import { summarizePaths } from '../../workspace/lanes/ignored-files.js';
import type { Snapshot } from '../../workspace/lanes/snapshot.js';
import { detectTampering } from '../../workspace/tampering/detect.js';
import { deferForNeeds, failAttempt } from '../state/charge-attempt.js';
import { findMergedFiles, reviewMerges, type MergeReview } from '../merge/review-merge.js';
import { classifyInterruption } from './backoff.js';
import { classifyProcessFailure, classifyWorkFailure } from './classify-failure.js';
import { findProposals } from './find-proposals.js';
import { saveDoubtfulWork, saveWork, WITHHELD_BECAUSE, type AgentInLane, type SaveNeeds } from './save-work.js';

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
  const isDoubtful = start.step === 'implement' && !lane.isIntact;
  if (isDoubtful) await saveDoubtfulWork(run, ended);
  const snapshot = start.step === 'implement' && !isDoubtful ? await saveWork(run, ended, ref) : undefined;
  const merges = snapshot && (await reviewMerges(run, key, snapshot));
  const work = snapshot && {
    ref,
    commit: snapshot.commit,
    base: snapshot.base,
    conflicts: snapshot.conflicts,
    files: snapshot.changed.slice(0, FILES_RECORDED),
    ignored: summarizePaths(snapshot.ignored).slice(0, FILES_RECORDED),
    withheld: snapshot.withheld
      .filter(({ violation }) => violation === 'key' || violation === 'large')
      .map(({ path, violation }) => `${path}, as ${WITHHELD_BECAUSE[violation]}`)
      .slice(0, FILES_RECORDED),
    wording: start.wording,
    undecided: snapshot.undecided,
    merged: merges?.merged,
    // An agent may have changed nothing because a candidate under it did the job, so it needs all of them.
    needs: snapshot.changed.length
      ? start.needs
      : [
          ...new Set([
            ...start.needs,
            ...listCandidatesUnder(run.recorder.state, start.onto ?? start.base).map(({ task }) => task),
          ]),
        ],
    builtOn: start.builtOn,
    lacks: start.lacks,
  };

  await run.backend.pull();
  const record = getRecord(run.recorder.state, key);
  // Whatever such an agent reported, the files that it spoke of may be gone.
  const interruption = isDoubtful
    ? { cause: 'crash' as const, events: [] }
    : classifyInterruption(run.recorder.state, run.readSettings(), record, start.tool, result);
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
  const broke = classifyProcessFailure(result, run.readSettings());
  if (broke || !statement) return fail(broke ?? { cause: 'agent', message: 'The agent left no report.' });
  if (statement.outcome === 'question') return [about({ type: 'asked', question: statement.summary })];
  // A merge is work even if it leaves every file as it was.
  const shortfall = classifyWorkFailure(statement, snapshot);
  const fellShort =
    (merges.merged.length && shortfall?.cause === 'no-change' ? undefined : shortfall) ?? merges.failure;
  const mayWait = statement.outcome === 'needs' && fellShort?.cause !== 'guard';
  const deferred = mayWait && deferForNeeds(run.recorder.state, key, statement, start.lacks);
  if (deferred) return [deferred];
  return fellShort
    ? fail(fellShort).map((event) => (event.type === 'attempt-failed' ? { ...event, statement } : event))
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
  const left: ReviewFlag[] =
    undecided.length && !isBaseMerge ? [{ kind: 'conflict', detail: `left as it was: ${undecided.join(', ')}` }] : [];
  if (!changed.length) return [{ kind: 'unchanged', detail: 'nothing was changed' }, ...flags, ...left];
  const byGit = isBaseMerge && (await findMergedFiles(run, key, { base, merged }));
  const doubts: ReviewFlag[] = await detectTampering({
    before: repository.files(byGit ?? base),
    after: repository.files(commit),
    changed: byGit ? await repository.changedPaths(byGit, commit) : changed,
    folder: run.stored.manifest.folder,
    namedChecks: settings.checks ?? [],
  });
  if (settings.review.includes('result')) doubts.push({ kind: 'result', detail: 'the result is to be reviewed' });
  return [...doubts, ...flags, ...left];
}

/** For the read-only steps. Anything but a clear yes is a no. */
function classifyAnswer(run: ResultNeeds, { key, start, result }: EndedAgent): EventBody[] {
  const about = aboutTask(run.recorder.state, key);
  const record = getRecord(run.recorder.state, key);
  const { replans, work } = record;
  const broke = classifyProcessFailure(result, run.readSettings());
  const statement: SelfReport | undefined = broke ? undefined : result.report?.statement;
  const approved = statement?.approves === true;
  const reasons =
    broke?.message ?? (statement?.approves === undefined ? 'The reviewer gave no clear verdict.' : statement.summary);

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
      reasons: broke?.message ?? 'The agent wrote no approach.',
      final: replans >= REPLANS,
    }),
  ];
}
