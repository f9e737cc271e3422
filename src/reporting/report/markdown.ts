// The report in short, for a pull request: no diffs, logs or pictures.
import { listSome } from '../../lib/lists.js';
import { oneLine, printable, shortCommit } from '../../lib/text.js';
import type { ActionItem, SuggestedCommand } from '../action-items.js';
import { costText, duration, sizeText, spendingText } from '../format.js';
import { describeState, tally } from '../outcome.js';
import { statusWord } from '../task-status.js';
import { describeStanding } from '../verdict/standing.js';
import type { Report, TaskReport } from './report.js';
import { cutText } from './room.js';

/** GitHub takes 65,536 characters, and a person fewer. */
const LONGEST = 20_000;
const LONGEST_MESSAGE = 800;
const MOST = { needs: 10, cautions: 30 };
const WHOLE_REPORT = '`ralph-temporal report` has all of it';

/** The zero-width space keeps GitHub from mentioning a person or closing an issue. */
const inline = (text: string): string =>
  oneLine(text, 300)
    .replace(/[\\`*_[\]<>|~&$!]/g, '\\$&')
    .replace(/[@#]|\bGH-|:(?=\/\/)/gi, '$&\u200b');

const makeFence = (content: string, shortest: number): string =>
  '`'.repeat((content.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), shortest));

function fenced(text: string): string {
  const content = cutText(printable(text).trimEnd(), LONGEST_MESSAGE, WHOLE_REPORT);
  const fence = makeFence(content, 3);
  return `${fence}text\n${content}\n${fence}`;
}

function code(text: string): string {
  const fence = makeFence(text, 1);
  return [fence, oneLine(text), fence].join(text.includes('`') ? ' ' : '');
}

const suggestion = ({ command, purpose }: SuggestedCommand): string => `${code(command)}: ${inline(purpose)}`;

const section = (title: string, blocks: string[]): string[] => (blocks.length ? [`## ${title}`, ...blocks] : []);

const table = (head: string[], rows: (string | number)[][]): string[] =>
  rows.length ? [[head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')] : [];

const noteMore = (count: number): string[] => (count > 0 ? [`And ${count} more. ${WHOLE_REPORT}.`] : []);

export function markdownReport(report: Report): string {
  const { headline, reason, next } = report.verdict;
  const cause = describeState(report);
  const blocks = [
    `# ${inline(report.name)}: ${report.state}`,
    `**${headline}.** ${inline(reason)}`,
    ...(cause ? [fenced(cause)] : []),
    ...[...report.waitingFor.map((wait) => wait.message), ...report.damage].map(inline),
    ...leadBlocks(report),
    ...(next ? [`Next: ${code(next.command)} (${inline(next.purpose)})`] : []),
    ...detailBlocks(report),
  ];
  return `${fitBlocks(blocks, LONGEST)}\n`;
}

/** What holds of the branch, whatever state the run is in, in at most `longest` characters. */
export const markdownSummary = (report: Report, longest: number): string =>
  fitBlocks([...leadBlocks(report), ...detailBlocks(report)], Math.min(longest, LONGEST));

/** Cuts between blocks or between a table's rows, and never inside a fence. */
function fitBlocks(blocks: string[], longest: number): string {
  const notice = `\n\nThe rest did not fit. ${WHOLE_REPORT}.`;
  let text = '';
  for (const block of blocks) {
    const room = longest - notice.length - text.length;
    const rowsThatFit = block.startsWith('|') ? block.slice(0, Math.max(0, block.lastIndexOf('\n', room))) : '';
    if (block.length + 2 > room) return (text + rowsThatFit).trimEnd() + notice;
    text += `${block}\n\n`;
  }
  return text.trimEnd();
}

function leadBlocks(report: Report): string[] {
  const { branch, branchSize, elapsedMs, budgetUsd, needsPerson, verdict } = report;
  const figures = [branchSize && sizeText(branchSize), duration(elapsedMs), spendingText(report, budgetUsd)];
  return [
    `**${tally(report)}.** ${figures.filter(Boolean).join(', ')}.`,
    // Nothing that a user named may begin a line, where it could open a list.
    `Branch ${inline(verdict.standing ? describeStanding(branch, verdict.standing) : `${branch}.`)}`,
    ...section('Needs you', [
      ...needsPerson.slice(0, MOST.needs).flatMap(needBlocks),
      ...noteMore(needsPerson.length - MOST.needs),
    ]),
  ];
}

function detailBlocks({ verdict: { cautions }, models, tasks, changes }: Report): string[] {
  const cautionRows = cautions
    .slice(0, MOST.cautions)
    .map(({ label, detail, tasks }) => [inline(listSome(tasks.map(({ id }) => id))), `**${label}**`, inline(detail)]);
  const modelRows = models.map((use) => [inline(use.model), use.tasks, use.landed, use.attempts, costText(use)]);
  const taskRows = tasks.map((task) => taskRow(task, changes));
  return [
    ...section('Read with care', [
      ...table(['Task', 'Why', 'Detail'], cautionRows),
      ...noteMore(cautions.length - MOST.cautions),
    ]),
    ...section('Models', table(['Model', 'Tasks', 'Landed', 'Attempts', 'Cost'], modelRows)),
    ...section('Tasks', table(['Task', 'Title', 'Status', 'Attempts', 'Commit', 'Change', 'Cost'], taskRows)),
  ];
}

function needBlocks({ task, headline, message, ref, remedies }: ActionItem): string[] {
  return [
    `### ${task ? `${inline(task.id)} (${inline(task.title)}) ` : ''}${inline(headline)}`,
    message && fenced(message),
    ref && `Its work is kept on ${code(ref)}.`,
    remedies.map((remedy) => `- ${suggestion(remedy)}`).join('\n'),
  ].flatMap((block) => block || []);
}

function taskRow(task: TaskReport, changes: Report['changes']): (string | number)[] {
  const { id, title, attempts, commit, changeCommit = '' } = task;
  const word = statusWord(task);
  const change = changes[changeCommit];
  return [
    inline(id),
    inline(title),
    ['done', 'pending', 'optional'].includes(word) ? word : `**${word}**`,
    attempts || '',
    commit ? shortCommit(commit) : '',
    change ? sizeText(change.size) : '',
    attempts ? costText(task) : '',
  ];
}
