// "Read with care": everything that the loop knows and that a person should know before merging.
import { listSome } from '../../lib/lists.js';
import { plural } from '../../lib/text.js';
import type { ReviewFlag } from '../../run/event-parts.js';
import { isFinishedByMerge } from '../../run/merges.js';
import { listOpenProposals } from '../../run/proposals.js';
import type { RunState } from '../../run/run-state.js';
import type { StoredRun } from '../../run/store.js';
import { buildHistory, type Attempt, type History } from '../attempt-history.js';
import type { RunStatus } from '../status.js';
import type { TaskStatus } from '../task-status.js';
import { findNewDependencies, type NewDependencies } from './new-dependencies.js';
import type { Standing } from './standing.js';

export interface Caution {
  label: string;
  detail: string;
  /** Those that it holds for. None if it is about the whole run. */
  tasks: Pick<TaskStatus, 'key' | 'id'>[];
}

type Finding = [label: string, detail: string];

const MOST_PACKAGES = 20;
const FLAG_LABELS: Record<ReviewFlag['kind'], string | undefined> = {
  tests: 'changed test',
  checks: 'changed check',
  unchanged: 'no change',
  conflict: 'conflict left',
  merge: 'lost in a merge',
  // The user asked for this review. Nothing in the work called for it.
  result: undefined,
};

export async function listCautions(run: StoredRun, status: RunStatus, standing?: Standing): Promise<Caution[]> {
  const history = buildHistory(run.journal);
  const { landings } = run.journal.state;
  const dependencies = await findNewDependencies(
    run,
    landings.map(({ commit }) => commit),
  );

  // One reason often holds for many tasks: a project with no checks leaves them all unchecked.
  const cautions = new Map<string, Caution>();
  const add = ([label, detail]: Finding, task?: TaskStatus): void => {
    const caution = cautions.get(label + detail) ?? { label, detail, tasks: [] };
    if (task && caution.tasks.at(-1)?.key !== task.key) caution.tasks.push({ key: task.key, id: task.id });
    cautions.set(label + detail, caution);
  };
  for (const finding of findInRun(status, standing)) add(finding);
  for (const task of status.tasks) {
    const attempts = history.attempts.get(task.key) ?? [];
    const landed = attempts.flatMap((attempt) =>
      attempt.landed ? findInLanding(attempt, dependencies.get(attempt.landed)) : [],
    );
    for (const finding of [...findInChecks(task, attempts), ...landed]) add(finding, task);
  }
  const tasks = new Map(status.tasks.map((task) => [task.key, task]));
  for (const [finding, key = ''] of [...findDropped(history), ...findLeftProposals(run.journal.state)])
    add(finding, tasks.get(key));
  return [...cautions.values()];
}

function* findInRun({ trouble }: RunStatus, standing?: Standing): Generator<Finding> {
  if (trouble) yield ['pull request', trouble];
  if (standing?.ahead && standing.laterCommits) {
    const commits = plural(standing.laterCommits, 'commit');
    yield ['later commits', `The branch has gained ${commits} that the run's checks have not seen.`];
  }
}

function* findInChecks({ unchecked, weakerChecks = [] }: TaskStatus, attempts: Attempt[]): Generator<Finding> {
  if (unchecked) yield ['unchecked', 'No check covered it.'];
  for (const detail of weakerChecks) yield ['weaker check', detail];
  for (const { name, result } of attempts.flatMap(({ spans }) => spans))
    if (result?.flaky) yield ['flaky check', `\`${name}\` failed, and then passed on the same commit.`];
}

function findInLanding({ doubts, statement, failure, isApproved }: Attempt, added: NewDependencies[] = []): Finding[] {
  const findings: Finding[] = [];
  if (failure && isApproved) findings.push(['approved by you', `Its attempt had failed: ${failure.message}`]);
  for (const { kind, detail } of doubts) {
    const label = FLAG_LABELS[kind];
    if (label) findings.push([label, detail]);
  }
  for (const criterion of statement?.unverified ?? [])
    findings.push(['not verified', `The agent could not verify: ${criterion}`]);
  for (const { manifest, names } of added)
    findings.push(['new dependency', `${listSome(names, MOST_PACKAGES)} in ${manifest}`]);
  return findings;
}

function* findDropped({ notices, guidance }: History): Generator<[Finding, task?: string]> {
  for (const { message, droppedFrom } of notices)
    if (droppedFrom) yield [['dropped edit', message.replace(`${droppedFrom}: `, '')], droppedFrom];
  for (const { text, task, wasSeen } of guidance)
    if (!wasSeen) yield [['unseen guidance', `No agent has been given: ${text}`], task];
}

/** Until `merge` they are among what needs the user. After it they can only go into the next plan. */
function* findLeftProposals(state: RunState): Generator<[Finding, task: string]> {
  for (const { task, title } of isFinishedByMerge(state) ? listOpenProposals(state) : [])
    yield [['proposal left', `Not added to the plan: ${title}`], task];
}
