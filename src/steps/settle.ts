// What an ended agent process comes to: its files are saved first, then it is judged.
import { posix } from 'node:path';
import type { AgentReport, Statement } from '../agents/types.js';
import { PROJECT_SETTINGS } from '../config/settings.js';
import type { JobResult } from '../process/types.js';
import { findDoubts } from '../project/doubts.js';
import { isWithin } from '../project/paths.js';
import type { Lane } from '../repo/lane.js';
import { takeSnapshot, type Snapshot } from '../repo/snapshot.js';
import type { AgentStart, Doubt, Fact, Failure } from '../run/events.js';
import { failAttempt } from './failure.js';
import { interruptionOf } from './interruption.js';
import { failureOfProcess, failureOfWork } from './judge.js';
import type { OpenRun } from './open-run.js';
import { protectedPaths } from './protect.js';
import { candidatesUnder } from './standing.js';

const REPLANS = 2;
const LONGEST_APPROACH = 20_000;
const FILES_RECORDED = 50;

interface EndedAgent {
  key: string;
  job: string;
  start: AgentStart;
  lane: Lane;
  result: JobResult<AgentReport>;
}

export async function settle(run: OpenRun, ended: EndedAgent): Promise<void> {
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
    // That nothing needed changing may rest on any candidate under it.
    needs: snapshot.changed.length ? start.needs : candidatesUnder(run.ledger, start.base).map(({ task }) => task),
    builtOn: start.builtOn,
  };

  await run.site.pull();
  const record = run.ledger.record(key);
  const interruption = interruptionOf(run, record, start.tool, result);
  const isCurrent = record.job === job;
  const verdict = !isCurrent
    ? []
    : (interruption?.facts ?? (await (snapshot ? judgeWork(run, ended, snapshot) : judgeAnswer(run, ended))));
  const { elapsedMs, report } = result;
  run.note(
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

async function saveFiles(run: OpenRun, { key, job, start, lane }: EndedAgent, ref: string): Promise<Snapshot> {
  const { papers, folder } = run.manifest;
  const keep = run.stored.path('kept', key, job);
  const { record } = await run.plans.at(start.base);
  const ours = [record.path, papers.progress, papers.prompt, PROJECT_SETTINGS, posix.join(folder, PROJECT_SETTINGS)];
  const isSpec = (path: string): boolean => path.endsWith('.spec.md') && posix.dirname(path) === papers.plan;
  const snapshot = await takeSnapshot(run.repository, lane, {
    ...start,
    keep,
    message: `wip: ${key}, attempt ${start.attempt}`,
    strayRef: run.stored.ref('strays', key, job),
    secrets: run.keys,
    isPaper: (path) => ours.some((paper) => paper && isWithin(paper, path)) || isSpec(path),
    isProtected: protectedPaths(run),
  });
  await run.site.keep(ref, snapshot.commit);
  for (const [stray, commit] of snapshot.strays ? await run.repository.listRefs(snapshot.strays) : [])
    await run.site.keep(stray, commit);

  const withheld = snapshot.withheld.filter(({ objection }) => objection !== 'paper').map(({ path }) => path);
  if (withheld.length) run.tellOnce(`${key}: left out of the commit and kept in ${keep}: ${withheld.join(', ')}`);
  if (snapshot.strays)
    run.tellOnce(`${key}: what the agent stashed or left on another branch is kept under ${snapshot.strays}/`);
  return snapshot;
}

async function judgeWork(run: OpenRun, { key, start, result }: EndedAgent, snapshot: Snapshot): Promise<Fact[]> {
  const about = run.about(key);
  const fail = (failure: Failure): Fact[] => failAttempt(run, key, { log: start.log, ...failure }, start.builtOn);
  const statement = result.report?.statement;
  const broke = failureOfProcess(result, run.settings);
  if (broke || !statement) return fail(broke ?? { cause: 'agent', message: 'The agent left no report.' });
  if (statement.outcome === 'question') return [about({ type: 'asked', question: statement.summary })];
  const fellShort = failureOfWork(statement, snapshot);
  return fellShort
    ? fail(fellShort)
    : [about({ type: 'attempt-finished', statement, doubts: await doubtsAbout(run, snapshot) })];
}

async function doubtsAbout(
  { repository, manifest, settings }: OpenRun,
  { commit, base, changed, undecided }: Snapshot,
): Promise<Doubt[]> {
  const left: Doubt[] = undecided.length
    ? [{ kind: 'conflict', detail: `left as it was: ${undecided.join(', ')}` }]
    : [];
  if (!changed.length) return [{ kind: 'unchanged', detail: 'nothing was changed' }, ...left];
  const doubts: Doubt[] = await findDoubts({
    base: repository.files(manifest.base),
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
function judgeAnswer(run: OpenRun, { key, start, result }: EndedAgent): Fact[] {
  const about = run.about(key);
  const { replans, finished, work } = run.ledger.record(key);
  const broke = failureOfProcess(result, run.settings);
  const statement: Statement | undefined = broke ? undefined : result.report?.statement;
  const approved = statement?.approves === true;
  const reasons =
    broke?.message ?? (statement?.approves === undefined ? 'The reviewer gave no clear verdict.' : statement.summary);

  if (start.step === 'second-opinion') {
    const doubts = finished?.doubts.map(({ detail }) => detail).join('; ');
    const failure: Failure = {
      cause: 'review',
      log: start.log,
      message: `A second opinion (${doubts}) did not approve. ${reasons}`,
    };
    return approved ? [about({ type: 'opinion-given', reasons })] : failAttempt(run, key, failure, work?.builtOn ?? []);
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
