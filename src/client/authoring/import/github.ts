// The open issues of origin's repository, as tasks.
import { UsageError } from '../../../lib/errors.js';
import { oneLine } from '../../../lib/text.js';
import { linkSubtasks } from '../../../plan/graph.js';
import { GitHubError, type GitHub } from '../../../workspace/github.js';
import { readIssueText, findReferences, type Issue, type IssueText } from './github-issue.js';
import { createTrustCheck, isByCollaborator, withoutHiddenText } from './github-trust.js';
import { removeBlocked, type Import, type ImportedTask } from './imported.js';

export interface IssueFilter {
  /** An issue must have them all. */
  labels: string[];
  milestone?: string;
  numbers: number[];
}

/** An issue that may become a task. Only the open issues are left in `blockers` and `parts`. */
interface TrustedIssue extends IssueText {
  issue: Issue;
  body: string;
}

/** GitHub links `GH-12` to the issue, and unlike `#12` it is safe in a shell. */
const idOf = (reference: string): string => reference.replace(/^#/, 'GH-');
const shown = (id: string): string => id.replace(/^GH-/, '#');

export async function readIssues(
  github: GitHub,
  filter: IssueFilter,
  inPlan: ReadonlyMap<string, boolean>,
): Promise<Import> {
  const found = await findIssues(github, filter);
  const isOpen = createOpenCheck(github, found);
  const findObjection = createTrustCheck(github, filter.labels);
  const trusted = new Map<string, TrustedIssue>();
  const leftOut: string[] = [];
  for (const issue of found) {
    const objection = issue.pull_request
      ? 'it is a pull request'
      : issue.state === 'open'
        ? await findObjection(issue)
        : 'it is closed';
    const id = idOf(`#${issue.number}`);
    if (!objection) trusted.set(id, await withLinks(github, issue, isOpen));
    else if (!inPlan.has(id)) leftOut.push(`#${issue.number}: ${objection}`);
  }

  const parents = new Map([...trusted].flatMap(([id, { parts }]) => parts.map((part) => [part, id] as const)));
  const needs = linkSubtasks(
    [...trusted].map(([id, { blockers }]) => ({ id, dependsOn: blockers, parent: parents.get(id) })),
  );
  const tasks = new Map(
    inListedOrder(trusted, parents).map(([id, each]) => {
      const outside = each.parts.filter((part) => !trusted.has(part) || parents.get(part) !== id);
      return [id, toTask(id, each, [...new Set([...(needs.get(id) ?? []), ...outside])])];
    }),
  );
  for (const [id, blocker] of removeBlocked(tasks, (id) => inPlan.has(id)))
    if (!inPlan.has(id)) leftOut.push(`${shown(id)}: it waits for ${shown(blocker)}, which is open and not taken`);

  const closed: string[] = [];
  for (const [id, isDone] of inPlan)
    if (!isDone && /^GH-\d+$/.test(id) && (await isOpen(shown(id))) === false) closed.push(id);
  const name = [github.name.split('/')[1], filter.milestone, ...filter.labels, 'issues', ...filter.numbers.slice(0, 3)];
  return { name: name.filter(Boolean).join(' '), tasks: [...tasks.values()], closed, leftOut };
}

/** In the order given, or else oldest first. */
async function findIssues(github: GitHub, { labels, milestone, numbers }: IssueFilter): Promise<Issue[]> {
  if (numbers.length) {
    const issues: Issue[] = [];
    for (const number of new Set(numbers)) {
      const issue = await getIssue(github, `#${number}`);
      if (!issue) throw new UsageError(`${github.name} has no issue #${number}. Check its number.`);
      issues.push(issue);
    }
    return issues;
  }
  const listed = await github.list<Issue>('issues', {
    ...{ state: 'open', sort: 'created', direction: 'asc' },
    ...(labels.length > 0 && { labels: labels.join(',') }),
    ...(milestone !== undefined && { milestone: await findMilestone(github, milestone) }),
  });
  return listed.filter((issue) => !issue.pull_request);
}

async function findMilestone(github: GitHub, name: string): Promise<string> {
  const all = await github.list<{ number: number; title: string }>('milestones', { state: 'all' });
  const found =
    all.find(({ title }) => title.toLowerCase() === name.toLowerCase()) ??
    all.find(({ number }) => String(number) === name);
  if (found) return String(found.number);
  const titles = oneLine(all.map(({ title }) => title).join(', '), 300) || 'none';
  throw new UsageError(`${github.name} has no milestone "${oneLine(name, 80)}". It has: ${titles}.`);
}

async function getIssue(github: GitHub, reference: string): Promise<Issue | undefined> {
  const [repository, number] = reference.split('#');
  try {
    return await github.request<Issue>('GET', `issues/${number}`, undefined, repository || github.name);
  } catch (error) {
    if (error instanceof GitHubError && [404, 410].includes(error.status ?? 0)) return undefined;
    throw error;
  }
}

/** Undefined for an issue that is not there. */
function createOpenCheck(github: GitHub, found: Issue[]): (reference: string) => Promise<boolean | undefined> {
  const known = new Map<string, Issue | undefined>(found.map((issue) => [`#${issue.number}`, issue]));
  return async (reference) => {
    if (!known.has(reference)) known.set(reference, await getIssue(github, reference));
    const issue = known.get(reference);
    return issue && issue.state === 'open';
  };
}

async function withLinks(
  github: GitHub,
  written: Issue,
  isOpen: (reference: string) => Promise<boolean | undefined>,
): Promise<TrustedIssue> {
  const asSeen = isByCollaborator(written) ? String : withoutHiddenText;
  const issue = { ...written, title: asSeen(written.title) };
  const body = asSeen(written.body ?? '').trim();
  const text = readIssueText(body, github.name);
  async function openIds(count: number | undefined, path: string, named: string[]): Promise<string[]> {
    const linked = count ? await github.list<Issue>(`issues/${issue.number}/${path}`) : [];
    const open = linked
      .filter(({ state }) => state === 'open')
      .flatMap(({ html_url }) => findReferences(html_url, github.name));
    for (const reference of named)
      if (reference !== `#${issue.number}` && (await isOpen(reference))) open.push(reference);
    return [...new Set(open)].map(idOf);
  }
  return {
    ...{ issue, body, steps: text.steps },
    blockers: await openIds(issue.issue_dependencies_summary?.blocked_by, 'dependencies/blocked_by', text.blockers),
    parts: await openIds(issue.sub_issues_summary?.total, 'sub_issues', text.parts),
  };
}

/** An issue's parts come just before it, in the order in which it lists them. */
function inListedOrder(issues: Map<string, TrustedIssue>, parents: Map<string, string>): [string, TrustedIssue][] {
  const seen = new Set<string>();
  function withParts(id: string): [string, TrustedIssue][] {
    const issue = issues.get(id);
    if (!issue || seen.has(id)) return [];
    seen.add(id);
    return [...issue.parts.flatMap(withParts), [id, issue]];
  }
  const ids = [...issues.keys()];
  return [...ids.filter((id) => !parents.has(id)), ...ids].flatMap(withParts);
}

const toTask = (id: string, { issue, body, steps }: TrustedIssue, dependsOn: string[]): ImportedTask => ({
  id,
  title: issue.title,
  description: body || undefined,
  acceptanceCriteria: steps,
  dependsOn,
  closes: [`#${issue.number}`],
  manual: issue.labels.some(({ name }) => /^(manual|human)$/i.test(name)) || undefined,
});
