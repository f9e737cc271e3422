// One task on the page: a row that opens to its description, its diff and its attempts.
import { plural, shortCommit } from '../../lib/text.js';
import { pickTone } from '../event-text.js';
import { costText, duration, linesText, sizeText, spendingText } from '../format.js';
import { statusWord } from '../task-status.js';
import type { AttemptReport, Excerpt } from './attempts.js';
import { cutNote, diffView } from './diff-view.js';
import { taskAnchor } from './figures.js';
import { markup, type Markup } from './html.js';
import type { Report, TaskReport } from './report.js';

export function taskView(task: TaskReport, { changes, verdict }: Report): Markup {
  const { key, id, title, attempts, elapsedMs, changeCommit = '', history } = task;
  const word = statusWord(task);
  const size = changes[changeCommit]?.size;
  const labels = verdict.cautions.flatMap(({ label, tasks }) =>
    label !== word && tasks.some((other) => other.key === key) ? label : [],
  );
  const badges = Array.from(new Set(labels), (label) => markup` <span class="badge warning">${label}</span>`);
  const lines = size?.files ? linesText(size) : (size || (!changeCommit && attempts > 0)) && 'none';
  return markup`<details><summary class="row"><b>${id}</b><span>${title}${badges}</span><span><span class="badge ${pickTone(word)}">${word}</span></span><span>${attempts || ''}</span><span>${lines}</span><span>${elapsedMs > 0 && duration(elapsedMs)}</span><span>${attempts > 0 && costText(task)}</span></summary>
<div class="body" id="${taskAnchor(key)}"><div class="asked">${descriptionView(task)}</div>
<div>${resultView(task, changes)}${history.map((attempt) => attemptView(attempt, task, changes))}</div></div></details>\n`;
}

function descriptionView({ description }: TaskReport): Markup {
  if (!description) return markup`<p class="note">Its description could not be read from the plan.</p>`;
  const { text, criteria, place } = description;
  return markup`${text && markup`<h3>Description</h3><p class="text">${text}</p>`}
${criteria.length > 0 && markup`<h3>Criteria</h3><ul>${criteria.map((criterion) => markup`<li>${criterion}</li>`)}</ul>`}
<p class="note">${text || criteria.length ? 'From' : 'Only its title is given in'} <code>${place}</code></p>`;
}

function resultView(task: TaskReport, changes: Report['changes']): Markup {
  const { commit, ref, blockedBy, changeCommit, history, byHand, redo } = task;
  const change = changes[changeCommit ?? ''];
  const facts = [
    byHand && 'Done by hand',
    commit && markup`Commit <code>${shortCommit(commit)}</code>`,
    ref && changeCommit && markup`Kept on <code>${ref}</code>`,
    blockedBy && `Waits for ${blockedBy}`,
    change ? sizeText(change.size) : changeCommit && 'the commit is no longer in the repository',
    history.length ? spendingText(task) : 'No agent has worked on it in this run.',
  ].filter(Boolean);
  return markup`${redo && markup`<p class="text"><b>You had it done again:</b> ${redo.reason}</p>`}${changeCommit && markup`<h3>${commit ? 'What landed' : 'Its work so far, which has not landed'}</h3>`}
<p class="note">${facts.map((fact, index) => [index > 0 && ' · ', fact])}</p>${change && diffView(change)}`;
}

function attemptView(attempt: AttemptReport, task: TaskReport, changes: Report['changes']): Markup {
  const { number, outcome, model, remarks, excerpts } = attempt;
  return markup`<section class="attempt"><h3>Attempt ${number} ${outcome && markup`<span class="badge ${outcome.tone}">${outcome.word}</span>`} <span class="note">${model && `${model}, `}${spendingText(attempt)}</span></h3>
${remarks.map(([label, text]) => markup`<p class="text"><b>${label}:</b> ${text}</p>`)}
${failingTestsView(attempt)}${attemptDiffView(attempt, task, changes)}
${excerpts.map((excerpt) => excerptView(excerpt, attempt))}</section>`;
}

function failingTestsView({ failingTests, moreFailing, logsCommand }: AttemptReport): Markup {
  return markup`${failingTests.map(({ id, message }) => markup`<div class="failure bad"><b>${id}</b>${message && markup`<pre>${message}</pre>`}</div>`)}${moreFailing > 0 && cutNote(`${plural(moreFailing, 'more failure')} not shown`, logsCommand)}`;
}

function attemptDiffView({ commit, outcome }: AttemptReport, task: TaskReport, changes: Report['changes']): Markup {
  const note = (text: string): Markup => markup`<p class="note">${text}</p>`;
  if (!commit) return outcome ? note('It changed nothing.') : markup``;
  if (commit === task.changeCommit) return commit === task.commit ? markup`` : note('Its diff is the one above.');
  const change = changes[commit];
  if (!change) return note('Its commit is no longer in the repository.');
  return markup`<details><summary>Its diff <span class="note">${sizeText(change.size)}</span></summary>${diffView(change)}</details>`;
}

/** A log is open only where it is all that explains a failure. */
function excerptView(excerpt: Excerpt, { failingTests, logsCommand }: AttemptReport): Markup {
  const { title, tone, elapsedMs, output, isCut, isCause } = excerpt;
  return markup`<details ${isCause && !failingTests.length && output && 'open'}><summary class="log ${tone}">${title} <span class="note">${elapsedMs !== undefined && duration(elapsedMs)}</span></summary>${isCut && cutNote('This is only the end', logsCommand)}<pre>${output || '(no output)'}</pre></details>`;
}
