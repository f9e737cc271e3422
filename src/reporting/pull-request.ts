import { UsageError } from '../lib/errors.js';
import { runJob } from '../lib/process/job.js';
import { oneLine } from '../lib/text.js';
import type { StoredRun } from '../run/store.js';
import { Git } from '../workspace/git/git.js';
import { readWithSimpleGit } from '../workspace/git/plain-reads.js';
import { GitHub, GitHubError } from '../workspace/github.js';
import { markdownSummary } from './report/markdown.js';
import { gatherReport, type Report } from './report/report.js';

interface PullRequest {
  number: number;
  node_id: string;
  html_url: string;
  body: string | null;
  draft: boolean;
}

const LONGEST_BODY = 65_000;
const PUSH_TIMEOUT_MS = 600_000;
const [BEGIN, END] = ['<!-- ralph-temporal -->', '<!-- /ralph-temporal -->'];

/** With `branch`, also asks origin whether that is its default branch, where a push would bypass review. */
export async function assertCanOpenPullRequest(root: string, branch?: string): Promise<void> {
  // A GitHub that does not answer now may well answer when the run ends.
  await GitHub.open(root, '--pr').catch((error: unknown) => {
    if (!(error instanceof GitHubError)) throw error;
  });
  if (branch !== undefined) await refuseDefaultBranch(root, branch);
}

async function refuseDefaultBranch(root: string, branch: string): Promise<void> {
  const { stdout } = await new Git(root).try(['ls-remote', '--symref', 'origin', 'HEAD']);
  if (stdout.startsWith(`ref: refs/heads/${branch}\t`))
    throw new UsageError(`--pr would push straight to ${branch}, origin's default branch. Name another with --branch.`);
}

/** Pushes the run's tip, and opens or updates the branch's one pull request. Gives its URL, or throws the cause. */
export async function openPullRequest(run: StoredRun, secrets: string[], isComplete = true): Promise<string> {
  const { root, branch, forkedFrom } = run.manifest;
  const github = await GitHub.open(root, '--pr', secrets);
  await refuseDefaultBranch(root, branch);
  await push(run, secrets);
  run.journal.refresh();
  const report = await gatherReport(run, secrets);
  const draft = !isComplete || report.done < report.total;

  // With the owner's name, since a stranger's fork may have a branch of the same name.
  const [open] = await github.list<PullRequest>('pulls', {
    state: 'open',
    head: `${github.name.split('/')[0]}:${branch}`,
  });
  const body = bodyWith(report, await listClosedIssues(run), open?.body ?? '');
  if (!open) {
    const hasBase =
      forkedFrom && (await new Git(root).try(['ls-remote', '--exit-code', 'origin', `refs/heads/${forkedFrom}`])).ok;
    const base = hasBase ? forkedFrom : github.defaultBranch;
    const title = oneLine(report.name, 200) || branch;
    return (await github.request<PullRequest>('POST', 'pulls', { head: branch, base, title, body, draft })).html_url;
  }
  await github.request('PATCH', `pulls/${open.number}`, { body });
  if (open.draft !== draft) {
    const change = draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
    await github.graphql(`mutation($id: ID!) { ${change}(input: {pullRequestId: $id}) { clientMutationId } }`, {
      id: open.node_id,
    });
  }
  return open.html_url;
}

/** From the trailers of the run's commits, so that only work which landed closes an issue. */
async function listClosedIssues(run: StoredRun): Promise<string[]> {
  const { root, base } = run.manifest;
  const format = { closes: '%(trailers:key=Closes,valueonly)' };
  const range = { from: base, to: run.ref('tip'), symmetric: false, '--first-parent': null, '--reverse': null };
  const { all } = await readWithSimpleGit(root, 'log', (git) => git.log({ ...range, format }));
  return all.flatMap(({ closes }) => closes.match(/^\S*#\d+$/gm) ?? []);
}

/** As the user would push: the pre-push hook runs, which is also how Git LFS uploads. */
async function push(run: StoredRun, secrets: string[]): Promise<void> {
  const { root, branch } = run.manifest;
  const { exitCode, tail } = await runJob({
    folder: run.path('push'),
    owner: run.owners.commands,
    argv: ['git', 'push', '--no-follow-tags', 'origin', `${run.ref('tip')}:refs/heads/${branch}`],
    cwd: root,
    env: { ...new Git(root).env, GIT_LITERAL_PATHSPECS: undefined },
    timeoutMs: PUSH_TIMEOUT_MS,
    log: run.path('push.log'),
    secrets,
  });
  if (exitCode !== 0) throw new Error(`Could not push ${branch} to origin:\n${tail}`);
}

/** What people wrote around our part of the description stays, and so do the issues that an earlier run closed. */
function bodyWith(report: Report, issues: string[], body: string): string {
  const [begin, end] = [body.indexOf(BEGIN), body.lastIndexOf(END)];
  const hasOurs = begin >= 0 && end > begin;
  const [before, after] = hasOurs ? [body.slice(0, begin), body.slice(end + END.length)] : [body && `${body}\n\n`, ''];
  const earlier = hasOurs
    ? /^\s*((?:Closes \S+\s+)*)/.exec(body.slice(begin + BEGIN.length))?.[1]?.match(/\S*#\d+/g)
    : [];
  const closing = [...new Set([...(earlier ?? []), ...issues])].map((issue) => `Closes ${issue}\n`).join('');
  const summary = markdownSummary(report, LONGEST_BODY - before.length - closing.length - after.length);
  return `${before}${BEGIN}\n\n${closing && `${closing}\n`}${summary}\n\n${END}${after}`;
}
