import { toCost, costText, dateTime, dollars, duration, shortCommit, spendingText, tokenText } from '../format.js';
import type { ActionItem } from '../action-items.js';
import { describeState, stateTitle, tally } from '../outcome.js';
import { statusWord } from '../task-status.js';
import { agentName, pickTone } from '../event-text.js';
import { taskAnchor, graphFigure, taskStrip, timelineFigure } from './figures.js';
import { Markup, markup } from './html.js';
import { listRemarks, sizeText, type AttemptReport, type Excerpt, type Report, type TaskReport } from './report.js';
import { STYLE } from './style.js';

/** One page that runs no script and loads nothing. */
export function reportPage(report: Report): string {
  const { name, state, branch, run, agent, startedAt, waitingFor, tasks } = report;
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${name}: ${state}</title>
<style>${new Markup(STYLE)}</style>
<main>
<h1>${name} <span class="badge ${pickTone(state)}">${stateTitle(report)}</span></h1>
<p class="note"><code>${branch}</code> · run ${run} · ${agent && `${agentName(agent)} · `}started ${dateTime(startedAt)}</p>
<p class="lead">${tally(report)}.</p>
${[describeState(report), ...waitingFor.map((wait) => wait.message)].map((text) => text && markup`<p class="text">${text}</p>`)}
${taskStrip(report)}
${totals(report)}
${needsSection(report)}
${flagsSection(report)}
<h2>Timeline</h2>
${timelineFigure(report)}
<h2>Dependencies</h2>
${graphFigure(report)}
<h2>Tasks</h2>
<div class="card tasks">
<div class="row note"><span>Task</span><span>Title</span><span>Status</span><span>Attempts</span><span>Change</span><span>Time</span><span>Cost</span></div>
${tasks.map(taskEntry)}
</div>
</main>
</html>
`.source;
}

function totals(report: Report): Markup {
  const { tasks, elapsedMs, tokens, budgetUsd } = report;
  const landed = tasks.flatMap(({ commit, size }) => (commit && size ? size : []));
  const sum = (counts: number[]): number => counts.reduce((total, count) => total + count, 0);
  const figures = {
    time: duration(elapsedMs),
    attempts: sum(tasks.map(({ attempts }) => attempts)),
    'lines landed': `+${sum(landed.map(({ added }) => added))} −${sum(landed.map(({ removed }) => removed))}`,
    tokens: tokens === null ? 'unknown' : tokenText(tokens),
    [budgetUsd === undefined ? 'cost' : `cost, of ${dollars(budgetUsd)}`]: costText(report),
  };
  const cards = Object.entries(figures).map(
    ([label, value]) => markup`<div class="card"><b>${value}</b>${label}</div>`,
  );
  return markup`<div class="totals">${cards}</div>`;
}

function needsSection({ needsPerson, resume }: Report): Markup | undefined {
  if (!needsPerson.length && !resume) return undefined;
  return markup`<h2>Needs you</h2>${needsPerson.map(needCard)}
${resume && markup`<p>Carry on with <code class="command">${resume}</code></p>`}`;
}

function needCard({ kind, task, headline, message, ref, remedies }: ActionItem): Markup {
  return markup`<div class="card need ${kind === 'failed' ? 'bad' : 'warning'}">
<h3>${task && markup`<a href="#${taskAnchor(task.key)}">${task.id} ${task.title}</a> `}<span>${headline}</span></h3>
${message && markup`<p class="text">${message}</p>`}
${ref && markup`<p class="note">Its work is kept on <code>${ref}</code></p>`}
${remedies.map(({ command, purpose }) => markup`<div><code class="command">${command}</code> <span class="note">${purpose}</span></div>`)}
</div>`;
}

function flagsSection({ tasks }: Report): Markup | undefined {
  // One reason often holds for many tasks: a project with no checks leaves them all unchecked.
  const groups = new Map<string, { label: string; detail: string; links: Markup[] }>();
  for (const { key, id, flags } of tasks) {
    for (const flag of flags) {
      const group = groups.get(flag.label + flag.detail) ?? { ...flag, links: [] };
      group.links.push(markup`<a href="#${taskAnchor(key)}">${id}</a> `);
      groups.set(flag.label + flag.detail, group);
    }
  }
  const rows = Array.from(
    groups.values(),
    ({ label, detail, links }) => markup`<p><span class="badge warning">${label}</span> ${links} ${detail}</p>`,
  );
  return rows.length ? markup`<h2>Read with care</h2><div class="card need warning">${rows}</div>` : undefined;
}

function taskEntry(task: TaskReport): Markup {
  const { key, id, title, attempts, size, elapsedMs, commit, ref, blockedBy, history, flags } = task;
  const word = statusWord(task);
  const badges = flags.map(({ label }) => label !== word && markup` <span class="badge warning">${label}</span>`);
  const facts = [
    commit && markup`Commit <code>${shortCommit(commit)}</code>`,
    ref && markup`Kept on <code>${ref}</code>`,
    blockedBy && `Blocked by ${blockedBy}`,
    size && sizeText(size),
    history.length ? spendingText(task) : 'No agent has worked on it in this run.',
  ].filter(Boolean);
  return markup`<details><summary class="row"><b>${id}</b><span>${title}${badges}</span><span><span class="badge ${pickTone(word)}">${word}</span></span><span>${attempts || ''}</span><span>${size && `+${size.added} −${size.removed}`}</span><span>${elapsedMs > 0 && duration(elapsedMs)}</span><span>${attempts > 0 && costText(task)}</span></summary>
<div class="body" id="${taskAnchor(key)}"><p class="note">${facts.map((fact, index) => [index > 0 && ' · ', fact])}</p>${history.map(attemptEntry)}</div></details>\n`;
}

function attemptEntry(attempt: AttemptReport): Markup {
  return markup`<h4>Attempt ${attempt.number} <span class="note">${spendingText(toCost(attempt.spent))}</span></h4>
${listRemarks(attempt).map(([label, text]) => markup`<p class="text"><b>${label}:</b> ${text}</p>`)}
${attempt.excerpts.map(excerptEntry)}`;
}

const excerptEntry = ({ title, failed, elapsedMs, output }: Excerpt): Markup =>
  markup`<details ${failed && 'open'}><summary class="${failed && 'bad'}">${title} <span class="note">${elapsedMs !== undefined && duration(elapsedMs)}</span></summary><pre>${output || '(no output)'}</pre></details>`;
