// The messages that a task's commit may have. No text from the plan or an agent can pose as a trailer in them.
import { oneLine } from '../../lib/text.js';
import type { Task } from '../../plan/types.js';

export type NamedTask = Pick<Task, 'key' | 'id' | 'title'> & Partial<Pick<Task, 'closes'>>;

export interface CommitMessages {
  /** Best first. The commit gets the first that the repository's hooks accept. */
  choices: [string, ...string[]];
  trailers: string[];
}

interface MessageInput {
  task: NamedTask;
  /** The paragraphs of the body. */
  summaries: string[];
  run: string;
  /** The setting `commit_message`. */
  template?: string;
}

/** commitlint's conventional rules allow lines of 100 characters. Angular's and gitlint's allow subjects of 72. */
const LONG_LINE = 100;
const SHORT_LINE = 72;
const TYPED_TITLE = /^(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(?:\([^)]*\))?!?: +(?=\S)/i;

export function listCommitMessages(input: MessageInput): CommitMessages {
  const { task, template } = input;
  const [id, title] = [oneLine(task.id, 100), oneLine(task.title, 200)];
  const subjects = template ? listOwnSubjects(template, id, title) : listSubjects(id, title);
  return formatMessages(subjects, input);
}

/** Git's own subject for a merge comes first, since most hooks let it pass. */
export function listMergeMessages(input: MessageInput & { subject?: string }): CommitMessages {
  const { task, template, subject } = input;
  const plain = `chore: ${toDescription(task.title)}`;
  const own = template ? listOwnSubjects(template, task.id, toDescription(task.title)) : [];
  return formatMessages([subject ?? own[0] ?? plain, ...own, plain], input);
}

function formatMessages(subjects: [string, ...string[]], { task, summaries, run }: MessageInput): CommitMessages {
  const title = oneLine(task.title, 200);
  const trailers = [
    ...(task.closes ?? []).map((issue) => `Closes: ${issue}`),
    `Ralph-Task: ${task.key}`,
    `Ralph-Run: ${run}`,
  ];
  const format = (subject: string, paragraphs: string[]): string =>
    [subject, ...paragraphs.map(wrap), trailers.join('\n')].filter(Boolean).join('\n\n');
  const withBody = (subject: string): string =>
    format(subject, subject.endsWith('...') ? [title, ...summaries] : summaries);

  const first = withBody(subjects[0]);
  // A hook may also object to a word in the agent's summary, which the progress file has too.
  const others = new Set([...subjects.map(withBody), ...subjects.map((subject) => format(subject, []))]);
  others.delete(first);
  return { choices: [first, ...others], trailers };
}

function listSubjects(id: string, title: string): [string, ...string[]] {
  const [type, description] = [guessType(title), toDescription(title)];
  const scope = id.replace(/[^\p{L}\p{N}._-]+/gu, '-').slice(0, 30);
  return [
    `feat: ${id} - ${title}`,
    shorten(`${type}(${scope}): ${description}`, LONG_LINE),
    shorten(`${type}: ${description.toLowerCase()}`, SHORT_LINE),
  ];
}

function listOwnSubjects(template: string, id: string, title: string): [string, ...string[]] {
  const fill = (values: Record<string, string>): string =>
    template.replace(/\{(\w+)\}/g, (whole, name: string) => values[name] ?? whole);
  const type = guessType(title);
  const conventional = fill({ type, id, title: toDescription(title) });
  return [fill({ type, id, title }), shorten(conventional, LONG_LINE), shorten(conventional, SHORT_LINE)];
}

const guessType = (title: string): string =>
  (TYPED_TITLE.exec(title) ?? /^(fix|refactor)\b/i.exec(title))?.[1]?.toLowerCase() ?? 'feat';

/** A title as conventional commits have it: with no capital in its first word, and no full stop. */
const toDescription = (title: string): string =>
  withoutTitleCase(title.replace(TYPED_TITLE, ''))
    .replace(/^\S+/, (word) => word.toLowerCase())
    .replace(/[.\s]+$/, '') || 'do the task';

const MINOR_WORD = /^(an?|and|as|at|by|for|from|in|into|of|on|or|per|the|to|via|with)$/;

/** Only a title whose main words all have a capital is in Title Case. `SQL`, `GitHub` and `App.tsx` keep theirs. */
function withoutTitleCase(title: string): string {
  if (title.split(' ').some((word) => /^\p{Ll}+$/u.test(word) && !MINOR_WORD.test(word))) return title;
  return title.replace(/(?<=^|[ (-])\p{Lu}\p{Ll}*(?=[.,:;)]*(?:[ -]|$))/gu, (word) => word.toLowerCase());
}

/** Counts bytes, as a hook that is a shell script does. */
function shorten(subject: string, bytes: number): string {
  if (Buffer.byteLength(subject) <= bytes) return subject;
  const { read } = new TextEncoder().encodeInto(subject, new Uint8Array(bytes - 3));
  return `${subject.slice(0, read).replace(/[,.;]? \S{0,20}$/, '')}...`;
}

/** A line that git would read as a trailer, or as the start of a patch, is indented. */
const wrap = (paragraph: string): string =>
  oneLine(paragraph, 2000)
    .replace(/^[^\p{L}\p{N}]+/u, '')
    .replace(/(.{1,72})(?: |$)|(\S{1,98}) ?/gu, '$1$2\n')
    .trim()
    .replace(/^(?=---|[\w-]+: )/gm, ' ');
