import type { ActionItem, SuggestedCommand } from '../action-items.js';
import { agentName, pickTone } from '../event-text.js';
import { costText, dateTime, dollars, duration, sizeText, tokenText } from '../format.js';
import { describeState, stateTitle, tally } from '../outcome.js';
import type { Caution } from '../verdict/cautions.js';
import { describeStanding } from '../verdict/standing.js';
import { graphFigure, taskAnchor, taskStrip, timelineFigure } from './figures.js';
import { Markup, markup } from './html.js';
import type { Report } from './report.js';
import { cutText, sum } from './room.js';
import { STYLE } from './style.js';
import { taskView } from './task-view.js';

const LONGEST_MESSAGE = 3000;

/** One page that runs no script and loads nothing. `note` stands above all else. */
export function reportPage(report: Report, note?: string): string {
  const { name, state, run, agent, startedAt, verdict, needsPerson, tasks } = report;
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${name}: ${verdict.headline}</title>
<style>${new Markup(STYLE)}</style>
<main>
<h1>${name} <span class="badge ${pickTone(state)}">${stateTitle(report)}</span></h1>
<p class="note">Run ${run} · ${agent && `${agentName(agent)} · `}started ${dateTime(startedAt)}</p>
${note && markup`<p>${note}</p>`}
${verdictCard(report)}
${needsPerson.length > 0 && markup`<h2>Needs you</h2>${needsPerson.map(needCard)}${verdict.next && suggestion(verdict.next)}`}
${verdict.cautions.length > 0 && markup`<h2>Read with care</h2><div class="card cautions warning">${verdict.cautions.map(cautionRow)}</div>`}
<h2>Tasks</h2>
<div class="card tasks">
<div class="row note"><span>Task</span><span>Title</span><span>Status</span><span>Attempts</span><span>Change</span><span>Time</span><span>Cost</span></div>
${tasks.map((task) => taskView(task, report))}
</div>
<h2>Time and cost</h2>
${totals(report)}
${modelTable(report)}
<h2>Timeline</h2>
${timelineFigure(report)}
<h2>Dependencies</h2>
${graphFigure(report)}
</main>
</html>
`.source;
}

/** When something needs the user, the next command follows that instead. */
function verdictCard(report: Report): Markup {
  const { branch, branchSize, waitingFor, damage, needsPerson } = report;
  const { tone, headline, reason, standing, next } = report.verdict;
  const remarks = [describeState(report), ...waitingFor.map((wait) => wait.message), ...damage];
  return markup`<div class="card verdict ${tone}"><h2>${headline}</h2>
<p>${reason}</p>
${remarks.map((text) => text && markup`<p class="text">${text}</p>`)}
${taskStrip(report)}
<p>${tally(report)}${branchSize && `, ${sizeText(branchSize)}`}.</p>
<p>${standing ? describeStanding(branch, standing) : `The work is on ${branch}.`}</p>
${!needsPerson.length && next && suggestion(next)}</div>`;
}

const suggestion = ({ command, purpose }: SuggestedCommand): Markup =>
  markup`<div><code class="command">${command}</code> <span class="note">${purpose}</span></div>`;

function needCard({ kind, task, headline, message, ref, remedies }: ActionItem): Markup {
  return markup`<div class="card need ${kind === 'failed' ? 'bad' : 'warning'}">
<h3>${task && markup`<a href="#${taskAnchor(task.key)}">${task.id} ${task.title}</a> `}<span>${headline}</span></h3>
${message && markup`<p class="text">${cutText(message, LONGEST_MESSAGE, '`ralph-temporal status --json` has the rest')}</p>`}
${ref && markup`<p class="note">Its work is kept on <code>${ref}</code></p>`}
${remedies.map(suggestion)}
</div>`;
}

function cautionRow({ label, detail, tasks }: Caution): Markup {
  const links = tasks.map(({ key, id }) => markup`<a href="#${taskAnchor(key)}">${id}</a> `);
  return markup`<span><span class="badge">${label}</span></span><p>${links}${cutText(detail, LONGEST_MESSAGE, "the run's journal has the rest")}</p>`;
}

function totals(report: Report): Markup {
  const { tasks, elapsedMs, tokens, budgetUsd } = report;
  const figures = {
    time: duration(elapsedMs),
    attempts: sum(tasks.map(({ attempts }) => attempts)),
    tokens: tokens === null ? 'unknown' : tokenText(tokens),
    [budgetUsd === undefined ? 'cost' : `cost, of ${dollars(budgetUsd)}`]: costText(report),
  };
  const cards = Object.entries(figures).map(
    ([label, value]) => markup`<div class="card"><b>${value}</b>${label}</div>`,
  );
  return markup`<div class="totals">${cards}</div>`;
}

function modelTable({ models }: Report): Markup | false {
  const rows = models.map(
    (use) => markup`<tr><td>${use.model}<td>${use.tasks}<td>${use.landed}<td>${use.attempts}<td>${costText(use)}</tr>`,
  );
  return (
    rows.length > 0 &&
    markup`<div class="card models"><table><tr><th>Model<th>Tasks<th>Landed<th>Attempts<th>Cost</tr>${rows}</table></div>`
  );
}
