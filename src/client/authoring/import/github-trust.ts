// An issue's text becomes an agent's instructions, and anyone can open an issue. So a collaborator must stand behind it.
import { GitHubError, type GitHub } from '../../../workspace/github.js';
import type { Issue } from './github-issue.js';

interface IssueEvent {
  event: string;
  created_at: string;
  actor?: { login: string } | null;
  label?: { name: string };
}

const EDITED_AT = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) { lastEditedAt } }
}`;

export const isByCollaborator = (issue: Issue): boolean =>
  ['OWNER', 'MEMBER', 'COLLABORATOR'].includes(issue.author_association);

const INVISIBLE_LETTERS = /[\u{e0000}-\u{e007f}]/gu;
const HTML_COMMENT = /<!--[^]*?(?:-->|$)/g;
/** As in `[//]: # (words)`, which is how Markdown is given a comment. */
const LINK_DEFINITION = /^ {0,3}\[[^\]]+\]:\s*\S+(?:\s+(?:"[^"]*"|'[^']*'|\([^)]*\)))?[ \t]*$/gm;

/** GitHub does not show these, so whoever labelled a stranger's issue has not seen them. */
export const withoutHiddenText = (text: string): string =>
  text.replace(INVISIBLE_LETTERS, '').replace(HTML_COMMENT, '').replace(LINK_DEFINITION, '');

/** Gives why an issue is not to be taken, if it is not. With `wanted` labels, a collaborator must have put on one of those. */
export function createTrustCheck(github: GitHub, wanted: string[]): (issue: Issue) => Promise<string | undefined> {
  const known = new Map<string, boolean>();
  async function isCollaborator(login?: string): Promise<boolean> {
    if (login && !known.has(login)) known.set(login, await mayTriage(github, login));
    return Boolean(login && known.get(login));
  }

  return async (issue) => {
    if (isByCollaborator(issue)) return undefined;
    const labels = issue.labels
      .map(({ name }) => name)
      .filter((name) => !wanted.length || wanted.some((label) => label.toLowerCase() === name.toLowerCase()));
    const events = labels.length ? await github.list<IssueEvent>(`issues/${issue.number}/events`) : [];
    // An issue template puts its labels on in the author's name, and a bot in its own.
    let labelledAt = '';
    for (const { event, actor, label, created_at } of events)
      if (event === 'labeled' && labels.includes(label?.name ?? '') && (await isCollaborator(actor?.login)))
        labelledAt = created_at;
    if (!labelledAt) return 'no collaborator wrote or labelled it';

    const renamedAt = events.findLast(
      ({ event, actor }) => event === 'renamed' && actor?.login === issue.user?.login,
    )?.created_at;
    const isChanged = [renamedAt, await editedAt(github, issue)].some((time) => time && time >= labelledAt);
    return isChanged ? 'it was edited after a collaborator labelled it. Read it, and label it again' : undefined;
  };
}

/** Everyone may read a public repository, so that says nothing. */
async function mayTriage(github: GitHub, login: string): Promise<boolean> {
  try {
    const path = `collaborators/${encodeURIComponent(login)}/permission`;
    const { permission, role_name } = await github.request<{ permission: string; role_name?: string }>('GET', path);
    return ['admin', 'write'].includes(permission) || role_name === 'triage';
  } catch (error) {
    if (error instanceof GitHubError && [403, 404].includes(error.status ?? 0) && !/rate limit/i.test(error.message))
      return false;
    throw error;
  }
}

async function editedAt(github: GitHub, { number }: Issue): Promise<string | null> {
  const [owner, name] = github.name.split('/');
  type Answer = { repository: { issue: { lastEditedAt: string | null } } };
  return (await github.graphql<Answer>(EDITED_AT, { owner, name, number })).repository.issue.lastEditedAt;
}
