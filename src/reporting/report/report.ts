import { redact, redactDeep } from '../../lib/secrets/redact.js';
import type { StoredRun } from '../../run/store.js';
import { buildHistory, type Attempt } from '../attempt-history.js';
import { measureChange, type DiffSize } from '../diffs.js';
import { statusOf, type RunStatus } from '../status.js';
import { isLatest, taskArguments } from '../task-names.js';
import type { TaskStatus } from '../task-status.js';
import { reachVerdict, type Verdict } from '../verdict/verdict.js';
import { getChangeCommit, reportAttempt, type AttemptReport } from './attempts.js';
import { readChanges, type CommitChange } from './changes.js';
import { readDescriptions, type Description } from './descriptions.js';
import { listModelUse, type ModelUse } from './models.js';
import { cutText, sum } from './room.js';
import { layOutTimeline, type Timeline } from './timeline.js';

export interface TaskReport extends TaskStatus {
  dependsOn: string[];
  description?: Description;
  /** The commit that landed, or else that of its latest work. None if that changed nothing. */
  changeCommit?: string;
  history: AttemptReport[];
  /** The time that its agents and checks took. */
  elapsedMs: number;
}

/** All that the page and the Markdown say. */
export interface Report extends RunStatus {
  verdict: Verdict;
  /** What a merge would bring into the base branch. */
  branchSize?: DiffSize;
  tasks: TaskReport[];
  /** By commit. */
  changes: Record<string, CommitChange>;
  models: ModelUse[];
  timeline: Timeline;
}

/** About how many characters of the page each kind of text may take, in all and for one. */
const ROOM = { attempts: 900_000, attempt: 30_000, descriptions: 400_000, description: 10_000 };

/** A report is passed around, so `secrets` are hidden even where the user wrote them: in a title or a command. */
export async function gatherReport(run: StoredRun, secrets: string[]): Promise<Report> {
  const status = statusOf(run);
  const { state } = run.journal;
  const history = buildHistory(run.journal);
  const attemptsAt = ({ key }: TaskStatus): Attempt[] => history.attempts.get(key) ?? [];
  const allAttempts = status.tasks.flatMap(attemptsAt);
  const commits = [...status.tasks.map(({ commit }) => commit), ...allAttempts.map(getChangeCommit)];
  const [verdict, changes, descriptions] = await Promise.all([
    reachVerdict(run, status),
    readChanges(
      run,
      commits.flatMap((commit) => commit ?? []),
      secrets,
    ),
    readDescriptions(run),
  ]);

  const isLive = status.lanes.length > 0;
  const latest = isLatest(run);
  const room = Math.min(ROOM.attempt, ROOM.attempts / allAttempts.length);
  const descriptionRoom = Math.min(ROOM.description, ROOM.descriptions / status.tasks.length);
  const tasks = status.tasks.map((task): TaskReport => {
    const context = { run, secrets, isLive, room, target: taskArguments(run, task.key, latest) };
    const attempts = attemptsAt(task);
    const description = descriptions.get(task.key);
    const lastWithWork = attempts.findLast(({ work }) => work);
    return {
      ...task,
      dependsOn: state.tasks.get(task.key)?.dependsOn ?? [],
      description: description && fitDescription(description, descriptionRoom, secrets),
      changeCommit: task.commit ?? (task.status === 'done' ? undefined : lastWithWork && getChangeCommit(lastWithWork)),
      history: attempts.map((attempt) => reportAttempt(attempt, context)),
      elapsedMs: sum(
        attempts.flatMap(({ spans }) => spans).map(({ startedAt, endedAt = startedAt }) => endedAt - startedAt),
      ),
    };
  });
  const { standing } = verdict;
  const report: Report = {
    ...status,
    verdict,
    branchSize: standing?.ahead ? await measureChange(run, standing.baseCommit, standing.branchCommit) : undefined,
    tasks,
    changes: Object.fromEntries(changes),
    models: listModelUse(history),
    timeline: layOutTimeline(history, state, isLive ? Date.now() : undefined),
  };
  return redactDeep(report, secrets);
}

function fitDescription({ text, criteria, place }: Description, room: number, secrets: string[]): Description {
  const cut = (whole: string): string => cutText(redact(whole, secrets), room / 2, `the rest is at ${place}`);
  // No criterion holds this character, so it can stand between them while they are cut as one text.
  return { text: cut(text), criteria: criteria.length ? cut(criteria.join('\0')).split('\0') : [], place };
}
