import { oneLine, printable } from '../../lib/text.js';
import { toCost, costText, duration, shortCommit, spendingText, tokenText } from '../format.js';
import type { ActionItem } from '../action-items.js';
import { describeState, tally } from '../outcome.js';
import { statusWord } from '../task-status.js';
import { layOutGraph, leftOutText } from './graph.js';
import { listRemarks, sizeText, type Report, type TaskReport } from './report.js';

const TIMELINE_WIDTH = 72;

/** The zero-width space keeps GitHub from mentioning a person or closing an issue. */
const inline = (text: string): string =>
  oneLine(text, 300)
    .replace(/[\\`*_[\]<>|~&$!]/g, '\\$&')
    .replace(/[@#]|\bGH-|:(?=\/\/)/gi, '$&\u200b');

function fenced(text: string, language = 'text'): string {
  const content = printable(text).trimEnd();
  const longest = (content.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${content}\n${fence}`;
}

const section = (title: string, blocks: string[]): string[] => (blocks.length ? [`## ${title}`, ...blocks] : []);

export function markdownReport(report: Report): string {
  const { state, waitingFor } = report;
  const reason = describeState(report);
  const blocks = [
    `# ${inline(report.name)}: ${state}`,
    ...(reason ? [fenced(reason)] : []),
    ...waitingFor.map((wait) => inline(wait.message)),
    ...summaryBlocks(report),
    ...section('Timeline', timelineBlocks(report)),
    ...section('Dependencies', graphBlocks(report)),
    ...section('Attempts', report.tasks.flatMap(taskBlocks)),
  ];
  return `${blocks.join('\n\n')}\n`;
}

/** What holds of the branch, whatever state the run is in: no logs, at most `longest` characters, no fence cut. */
export function markdownSummary(report: Report, longest: number): string {
  const notice = '\n\nThe rest did not fit. `ralph-temporal report` has all of it.';
  let summary = '';
  for (const block of summaryBlocks(report)) {
    const room = longest - notice.length - summary.length;
    const rowsThatFit = block.startsWith('|') ? block.slice(0, Math.max(0, block.lastIndexOf('\n', room))) : '';
    if (block.length + 2 > room) return (summary + rowsThatFit).trimEnd() + notice;
    summary += `${block}\n\n`;
  }
  return summary.trimEnd();
}

function summaryBlocks(report: Report): string[] {
  const { branch, elapsedMs, budgetUsd, needsPerson, resume, tasks } = report;
  const flags = tasks.flatMap(({ id, flags }) =>
    flags.map(({ label, detail }) => `| ${inline(id)} | **${label}** | ${inline(detail)} |`),
  );
  return [
    `**${tally(report)}.**`,
    `Branch ${inline(branch)}, ${duration(elapsedMs)}, ${spendingText(report, budgetUsd)}.`,
    ...section('Needs you', [...needsPerson.flatMap(needBlocks), ...(resume ? [`Carry on with \`${resume}\`.`] : [])]),
    ...section('Read with care', table(['Task', 'Why', 'Detail'], flags)),
    ...section(
      'Tasks',
      table(['Task', 'Title', 'Status', 'Attempts', 'Commit', 'Change', 'Tokens', 'Cost'], tasks.map(taskRow)),
    ),
  ];
}

const table = (head: string[], rows: string[]): string[] =>
  rows.length ? [[`| ${head.join(' | ')} |`, `|${' --- |'.repeat(head.length)}`, ...rows].join('\n')] : [];

function needBlocks({ task, headline, message, ref, remedies }: ActionItem): string[] {
  return [
    `### ${task ? `${inline(task.id)} (${inline(task.title)}) ` : ''}${headline}`,
    message && fenced(message),
    ref && `Its work is kept on \`${ref}\`.`,
    remedies.map(({ command, purpose }) => `- \`${command}\`: ${purpose}`).join('\n'),
  ].flatMap((block) => block || []);
}

function taskRow(task: TaskReport): string {
  const { id, title, attempts, commit, size, tokens } = task;
  const word = statusWord(task);
  const cells = [
    inline(id),
    inline(title),
    ['done', 'pending', 'optional'].includes(word) ? word : `**${word}**`,
    attempts || '',
    commit && shortCommit(commit),
    size && sizeText(size),
    tokens === null ? '' : tokenText(tokens),
    attempts ? costText(task) : '',
  ];
  return `| ${cells.join(' | ')} |`;
}

function timelineBlocks({ timeline: { lanes, lengthMs } }: Report): string[] {
  const nameWidth = Math.max(...lanes.map(({ name }) => name.length));
  const rows = lanes.map(({ name, bars }) => {
    const cells = Array<string>(TIMELINE_WIDTH).fill('·');
    for (const { span, from, to } of bars) {
      const mark = span.outcome === 'failed' ? 'x' : span.step === 'check' ? '=' : '#';
      cells.fill(mark, Math.floor(from * TIMELINE_WIDTH), Math.ceil(to * TIMELINE_WIDTH));
    }
    return `${name.padEnd(nameWidth)} ${cells.join('')}`;
  });
  const legend = `# agent, = check, x failed check; ${duration(lengthMs)} in all`;
  return rows.length ? [fenced([...rows, '', legend].join('\n'))] : [];
}

function graphBlocks({ tasks }: Report): string[] {
  const graph = layOutGraph(tasks);
  const { nodes, edges, leftOut } = graph;
  const rest = leftOut ? [leftOutText(graph)] : [];
  if (!nodes.length) return rest;
  const names = new Map(nodes.map(({ key }, index) => [key, `n${index}`]));
  const label = (task: TaskReport): string => `${task.id.replace(/[^\p{L}\p{N}.-]+/gu, ' ')}: ${statusWord(task)}`;
  const lines = [
    ...nodes.map((task) => `${names.get(task.key)}["${label(task)}"]`),
    ...edges.map(([from, to]) => `${names.get(from)} --> ${names.get(to)}`),
  ];
  return [fenced(['flowchart LR', ...lines].join('\n  '), 'mermaid'), ...rest];
}

function taskBlocks({ id, title, history }: TaskReport): string[] {
  return history.flatMap((attempt) => [
    `### ${inline(id)} (${inline(title)}), attempt ${attempt.number}`,
    `Spent: ${spendingText(toCost(attempt.spent))}.`,
    ...listRemarks(attempt).flatMap(([label, text]) => [`${label}:`, fenced(text)]),
    ...attempt.excerpts.flatMap(({ title, output }) => [`_${inline(title)}_`, ...(output ? [fenced(output)] : [])]),
  ]);
}
