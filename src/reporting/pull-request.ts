import { execa } from 'execa';
import which from 'which';
import { UsageError } from '../lib/errors.js';
import { runJob } from '../lib/process/job.js';
import { redact } from '../lib/secrets/discover.js';
import { oneLine } from '../lib/text.js';
import type { StoredRun } from '../run/store.js';
import { Git } from '../workspace/git/git.js';
import { markdownSummary } from './report/markdown.js';
import { gatherReport, type Report } from './report/report.js';

interface PullRequest {
  url: string;
  body: string;
  isDraft: boolean;
  isCrossRepository: boolean;
}

const LONGEST_BODY = 65_000;
const PUSH_TIMEOUT_MS = 600_000;
const GH_TIMEOUT_MS = 60_000;
const [BEGIN, END] = ['<!-- ralph-temporal -->', '<!-- /ralph-temporal -->'];

/** With `branch`, also asks origin whether that is its default branch, where a push would bypass review. */
export async function assertCanOpenPullRequest(root: string, branch?: string): Promise<void> {
  const git = new Git(root);
  if (!(await which('gh', { nothrow: true })))
    throw new UsageError("--pr needs GitHub's `gh` on PATH. Install it, then run `gh auth login`.");
  if (!(await git.try(['remote', 'get-url', 'origin'])).ok)
    throw new UsageError('--pr needs a remote named origin. Add it with `git remote add origin URL`.');
  if (branch === undefined) return;
  const { stdout } = await git.try(['ls-remote', '--symref', 'origin', 'HEAD']);
  if (stdout.startsWith(`ref: refs/heads/${branch}\t`))
    throw new UsageError(`--pr would push straight to ${branch}, origin's default branch. Name another with --branch.`);
}

/** Pushes the run's tip, and opens or updates the branch's one pull request. Gives its URL, or throws the cause. */
export async function openPullRequest(run: StoredRun, secrets: string[], isComplete = true): Promise<string> {
  const { root, branch, forkedFrom } = run.manifest;
  await assertCanOpenPullRequest(root, branch);
  await push(run, secrets);
  run.journal.refresh();
  const report = await gatherReport(run, secrets);
  const isDraft = !isComplete || report.done < report.total;
  const gh = await ghIn(new Git(root), secrets);

  const found = await gh(['list', `--head=${branch}`, '--state=open', '--json=url,body,isDraft,isCrossRepository']);
  // A stranger's fork may have a branch of the same name.
  const open = (JSON.parse(found || '[]') as PullRequest[]).find(({ isCrossRepository }) => !isCrossRepository);
  if (!open) {
    const hasBase =
      forkedFrom && (await new Git(root).try(['ls-remote', '--exit-code', 'origin', `refs/heads/${forkedFrom}`])).ok;
    const flags = [
      `--head=${branch}`,
      ...(hasBase ? [`--base=${forkedFrom}`] : []),
      `--title=${oneLine(report.name, 200) || branch}`,
      ...(isDraft ? ['--draft'] : []),
    ];
    return gh(['create', ...flags, '--body-file=-'], bodyWith(report, ''));
  }
  await gh(['edit', open.url, '--body-file=-'], bodyWith(report, open.body));
  if (open.isDraft !== isDraft) await gh(['ready', open.url, ...(isDraft ? ['--undo'] : [])]);
  return open.url;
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

async function ghIn(git: Git, secrets: string[]): Promise<(args: string[], input?: string) => Promise<string>> {
  // Among several remotes gh prefers `upstream`, where the branch is not.
  const isAlone = (await git.run(['remote'])) === 'origin';
  const env = {
    GH_PROMPT_DISABLED: '1',
    GH_REPO: isAlone ? undefined : await git.run(['remote', 'get-url', 'origin']),
  };
  return async (args, input = '') => {
    const result = await execa('gh', ['pr', ...args], {
      cwd: git.cwd,
      env,
      input,
      timeout: GH_TIMEOUT_MS,
      reject: false,
    });
    if (!result.failed) return result.stdout.trim();
    throw new Error(`gh pr ${args[0]} failed: ${redact(result.stderr || (result.shortMessage ?? ''), secrets)}`);
  };
}

/** What people wrote around our part of the description stays. */
function bodyWith(report: Report, body: string): string {
  const [begin, end] = [body.indexOf(BEGIN), body.lastIndexOf(END)];
  const [before, after] =
    begin >= 0 && end > begin ? [body.slice(0, begin), body.slice(end + END.length)] : [body && `${body}\n\n`, ''];
  return `${before}${BEGIN}\n\n${markdownSummary(report, LONGEST_BODY - before.length - after.length)}\n\n${END}${after}`;
}
