// What GitHub says of an issue, and what its text says of other issues.
import MarkdownIt from 'markdown-it';

export interface Issue {
  number: number;
  title: string;
  body?: string | null;
  state: string;
  html_url: string;
  user?: { login: string } | null;
  author_association: string;
  labels: { name: string }[];
  pull_request?: object | null;
  sub_issues_summary?: { total: number };
  issue_dependencies_summary?: { blocked_by: number };
}

/** Issues are named `#12` in their own repository, and `owner/name#12` in another. */
export interface IssueText {
  blockers: string[];
  /** The issues in its task list, in order. */
  parts: string[];
  /** The other open boxes of its task list. */
  steps: string[];
}

const REFERENCE = /(?:https?:\/\/[^/\s]+\/([\w.-]+\/[\w.-]+)\/(?:issues|pull)\/|([\w.-]+\/[\w.-]+)?#)(\d+)\b/g;
const BLOCKED_BY = new RegExp(
  `(?<!\\b(?:not|longer) )\\b(?:blocked (?:by|on)|depends on|requires)[*_:]*((?:[\\s,&*-]*(?:and )?${REFERENCE.source})+)`,
  'gi',
);
const BOX = /^\[([ xX])\] +(\S[^]*)/;

const markdown = new MarkdownIt({ html: true }).disable('inline');

/** `own` is the repository's `owner/name`. */
export const findReferences = (text: string, own: string): string[] =>
  Array.from(text.matchAll(REFERENCE), ([, linked, named, number]) => {
    const repository = linked ?? named ?? own;
    return `${repository.toLowerCase() === own.toLowerCase() ? '' : repository}#${number}`;
  });

/** Code and comments are passed over, as on GitHub. */
export function readIssueText(body: string, own: string): IssueText {
  const tokens = markdown.parse(body, {});
  const prose = tokens
    .filter(({ type }) => type === 'inline')
    .map(({ content }) => content.replace(/(`+)[^]*?\1|<!--[^]*?-->/g, '…'));
  const boxes = tokens.flatMap(({ type, content }, index) => {
    const [, mark, text] =
      (type === 'inline' && tokens[index - 2]?.type === 'list_item_open' && BOX.exec(content)) || [];
    return mark === ' ' && text ? [text] : [];
  });
  const namesAnIssue = (text: string): boolean => text.search(REFERENCE) === 0;
  return {
    blockers: Array.from(
      prose
        .join('\n')
        .replace(/^\[ \]/gm, '')
        .matchAll(BLOCKED_BY),
    ).flatMap(([, names = '']) => findReferences(names, own)),
    parts: boxes.filter(namesAnIssue).flatMap((text) => findReferences(text, own).slice(0, 1)),
    steps: boxes.filter((text) => !namesAnIssue(text)),
  };
}
