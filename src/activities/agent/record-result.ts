// What an ended agent process comes to: its files are saved first, then it is judged.
import { posix } from 'node:path';
import type { AgentReport, SelfReport } from '../../agents/types.js';
import { PROJECT_SETTINGS } from '../../lib/config/settings.js';
import type { JobResult } from '../../lib/process/types.js';
import type { AgentStart, AttemptFailure, ReviewFlag } from '../../run/event-parts.js';
import type { EventBody } from '../../run/events.js';
import { aboutTask, getRecord, listCandidatesUnder } from '../../run/run-state.js';
import { getFinishedWork } from '../../run/task-state.js';
import type { Lane } from '../../workspace/lanes/lane.js';
import { takeSnapshot, type Snapshot } from '../../workspace/lanes/snapshot.js';
import { isWithin } from '../../workspace/path-rules.js';
import { detectTampering } from '../../workspace/tampering/detect.js';
import { protectedPaths } from '../commit/protected-paths.js';
import type { Needs } from '../services.js';
import { failAttempt } from '../state/charge-attempt.js';
import { classifyInterruption } from './backoff.js';
import { classifyProcessFailure, classifyWorkFailure } from './classify-failure.js';

const REPLANS = 2;
const LONGEST_APPROACH = 20_000;
const FILES_RECORDED = 50;

export type ResultNeeds = Needs<
  'stored' | 'recorder' | 'readSettings' | 'redactor' | 'repository' | 'backend' | 'plans'
>;

interface EndedAgent {
  key: string;
  job: string;
  start: AgentStart;
  lane: Lane;
  result: JobResult<AgentReport>;
}

export async function recordAgentResult(run: ResultNeeds, ended: EndedAgent): Promise<void> {
  const { key, job, start, result } = ended;
  const ref = run.stored.ref('attempts', key, job);
  const snapshot = start.step === 'implement' ? await saveFiles(run, ended, ref) : undefined;
  const work = snapshot && {
    ref,
    commit: snapshot.commit,
    base: snapshot.base,
    conflicts: snapshot.conflicts,
    files: snapshot.changed.slice(0, FILES_RECORDED),
    ignored: snapshot.ignored.slice(0, FILES_RECORDED),
    wording: start.wording,
    undecided: snapshot.undecided,
    // An agent may have changed nothing because a candidate under it did the job, so it needs all of them.
    needs: snapshot.changed.length
      ? start.needs
      : listCandidatesUnder(run.recorder.state, start.base).map(({ task }) => task),
    builtOn: start.builtOn,
  };

  await run.backend.pull();
  const record = getRecord(run.recorder.state, key);
  const interruption = classifyInterruption(run.recorder.state, run.readSettings(), record, start.tool, result);
  const isCurrent = record.job === job;
  const verdict = !isCurrent
    ? []
    : (interruption?.events ?? (await (snapshot ? classifyWork(run, ended, snapshot) : classifyAnswer(run, ended))));
  const { elapsedMs, report } = result;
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
  );
}

async function saveFiles(run: ResultNeeds, { key, job, start, lane }: EndedAgent, ref: string): Promise<Snapshot> {
  const { planPaths, folder } = run.stored.manifest;
  const keep = run.stored.path('kept', key, job);
  const { record } = await run.plans.readAt(start.base);
  const ours = [
    record.path,
    planPaths.progress,
    planPaths.prompt,
    PROJECT_SETTINGS,
    posix.join(folder, PROJECT_SETTINGS),
  ];
  const isSpec = (path: string): boolean => path.endsWith('.spec.md') && posix.dirname(path) === planPaths.plan;
  const snapshot = await takeSnapshot(run.repository, lane, {
    ...start,
    keep,
    message: `wip: ${key}, attempt ${start.attempt}`,
    sideCommitsRef: run.stored.ref('strays', key, job),
    secrets: run.redactor.certainValues,
    isLoopOwned: (path) => ours.some((own) => own && isWithin(own, path)) || isSpec(path),
    isProtected: protectedPaths(run.readSettings().protect, folder),
  });
  await run.backend.saveRef(ref, snapshot.commit);
  for (const [sideRef, commit] of snapshot.sideCommits ? await run.repository.listRefs(snapshot.sideCommits) : [])
    await run.backend.saveRef(sideRef, commit);

  const withheld = snapshot.withheld.filter(({ violation }) => violation !== 'paper').map(({ path }) => path);
  if (withheld.length)
    run.recorder.noticeOnce(`${key}: left out of the commit and kept in ${keep}: ${withheld.join(', ')}`);
  if (snapshot.sideCommits)
    run.recorder.noticeOnce(
      `${key}: what the agent stashed or left on another branch is kept under ${snapshot.sideCommits}/`,
    );
  return snapshot;
}

async function classifyWork(
  run: ResultNeeds,
  { key, start, result }: EndedAgent,
  snapshot: Snapshot,
): Promise<EventBody[]> {
  const about = aboutTask(run.recorder.state, key);
  const fail = (failure: AttemptFailure): EventBody[] =>
    failAttempt(run.recorder.state, run.readSettings(), key, { log: start.log, ...failure }, start.builtOn);
  const statement = result.report?.statement;
  const broke = classifyProcessFailure(result, run.readSettings());
  if (broke || !statement) return fail(broke ?? { cause: 'agent', message: 'The agent left no report.' });
  if (statement.outcome === 'question') return [about({ type: 'asked', question: statement.summary })];
  const fellShort = classifyWorkFailure(statement, snapshot);
  return fellShort
    ? fail(fellShort)
    : [about({ type: 'attempt-finished', statement, doubts: await findReviewFlags(run, snapshot) })];
}

async function findReviewFlags(
  { repository, stored: { manifest }, readSettings }: ResultNeeds,
  { commit, base, changed, undecided }: Snapshot,
): Promise<ReviewFlag[]> {
  const settings = readSettings();
  const left: ReviewFlag[] = undecided.length
    ? [{ kind: 'conflict', detail: `left as it was: ${undecided.join(', ')}` }]
    : [];
  if (!changed.length) return [{ kind: 'unchanged', detail: 'nothing was changed' }, ...left];
  const doubts: ReviewFlag[] = await detectTampering({
    before: repository.files(base),
    after: repository.files(commit),
    changed,
    folder: manifest.folder,
    namedChecks: settings.checks ?? [],
  });
  if (settings.review.includes('result')) doubts.push({ kind: 'result', detail: 'the result is to be reviewed' });
  return [...doubts, ...left];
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
      : failAttempt(run.recorder.state, run.readSettings(), key, failure, work?.builtOn ?? []);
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
