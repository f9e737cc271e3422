import { statusOf } from '../../client.js';
import { oneLine } from '../../lib/text.js';
import type { ActionItem, SuggestedCommand } from '../../reporting/action-items.js';
import { pickTone } from '../../reporting/event-text.js';
import { duration, spendingText } from '../../reporting/format.js';
import { describeState, stateTitle, tally } from '../../reporting/outcome.js';
import type { RunStatus } from '../../reporting/status.js';
import { command } from '../../reporting/task-names.js';
import { describeStanding } from '../../reporting/verdict/standing.js';
import type { Verdict } from '../../reporting/verdict/verdict.js';
import type { StoredRun } from '../../run/store.js';
import { colors, paint, print, safe } from './output.js';

const MOST_LISTED = 10;

/** A run's last lines, which say what the top of its report says. */
export async function printSummary(run: StoredRun): Promise<void> {
  run.journal.refresh();
  const status = statusOf(run);
  const { reachVerdict } = await import('../../reporting/verdict/verdict.js');
  const verdict = await reachVerdict(run, status);
  print([
    '',
    ...outcomeLines(status),
    '',
    ...verdictLines(status, verdict),
    ...adviceLines(status),
    ...nextLines(status, verdict),
  ]);
}

function verdictLines({ branch }: RunStatus, { tone, headline, reason, standing, cautions }: Verdict): string[] {
  const labels = [...new Set(cautions.map(({ label }) => label))];
  return [
    `${colors.bold(paint(tone, `${headline}.`))} ${safe(reason)}`,
    ...(standing ? [safe(describeStanding(branch, standing))] : []),
    ...(labels.length ? [paint('warning', `Read with care: ${labels.join(', ')}`)] : []),
  ];
}

function nextLines({ run, resume }: RunStatus, { next }: Verdict): string[] {
  const review = { command: command('report', run), purpose: 'review the run' };
  // The lines above have given `resume` already.
  const commands = next && next.command !== resume ? [review, next] : [review];
  return ['', ...suggestionLines(commands, '    ')];
}

export function outcomeLines(status: RunStatus): string[] {
  const { state, branch, elapsedMs, budgetUsd, waitingFor, tasks } = status;
  const reason = describeState(status);
  const unchecked = tasks.filter((task) => task.unchecked).map(({ id }) => id);
  const warnings = [...waitingFor.map((wait) => wait.message), ...status.damage];
  if (status.trouble) warnings.push(status.trouble);
  const weaker = tasks.findLast(({ commit }) => commit)?.weakerChecks ?? [];
  if (weaker.length) warnings.push(oneLine(`Weaker checks: ${weaker.join('; ')}`, 300));
  if (unchecked.length) warnings.push(oneLine(`Landed unchecked: ${unchecked.join(', ')}`, 300));
  return [
    `${colors.bold(paint(pickTone(state), stateTitle(status)))}: ${tally(status)}`,
    ...(reason ? [safe(reason)] : []),
    `Branch ${safe(branch)}, ${duration(elapsedMs)}, ${spendingText(status, budgetUsd)}`,
    ...warnings.map((text) => paint('warning', safe(text))),
  ];
}

export function adviceLines(status: RunStatus): string[] {
  const { needsPerson, resume } = status;
  const lines = needsPerson.slice(0, MOST_LISTED).flatMap(needLines);
  const more = needsPerson.length - MOST_LISTED;
  if (more > 0) lines.push('', `And ${more} more, which \`ralph-temporal report\` lists.`);
  // A reason that names the command also has the flag that it needs, as when a budget is spent.
  const isNamedAbove = describeState(status)?.includes(command('resume'));
  if (resume && !isNamedAbove)
    lines.push('', `${needsPerson.length ? 'Then carry' : 'Carry'} on with: ${colors.bold(resume)}`);
  return lines;
}

function needLines({ task, headline, message, ref, remedies }: ActionItem): string[] {
  const subject = task ? `${oneLine(task.id, 40)} (${oneLine(task.title, 60)}) ` : '';
  const details = [...message.trim().split('\n', 20), ref ? `Its work is kept on ${ref}` : ''].filter(Boolean);
  return [
    '',
    paint('warning', safe(subject + headline)),
    ...details.map((line) => `  ${safe(line)}`),
    ...suggestionLines(remedies, '    '),
  ];
}

/** A whole line can be pasted into a shell. */
export function suggestionLines(remedies: SuggestedCommand[], indent: string): string[] {
  const width = Math.max(...remedies.map(({ command }) => command.length));
  return remedies.map(
    ({ command, purpose }) => `${indent}${safe(command).padEnd(width)}  ${colors.dim(`# ${safe(purpose)}`)}`,
  );
}
