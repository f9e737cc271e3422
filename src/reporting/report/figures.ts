import * as dagre from '@dagrejs/dagre';
import { oneLine } from '../../lib/text.js';
import { duration } from '../format.js';
import { statusWord } from '../task-status.js';
import { pickTone, type Tone } from '../event-text.js';
import { layOutGraph, leftOutText } from './graph.js';
import { markup, type Markup } from './html.js';
import type { Report, TaskReport } from './report.js';
import type { Bar } from './timeline.js';
import { wrapText } from './wrap-text.js';

const BOX = { columns: 24, columnWidth: 7.5, lineHeight: 16, padding: 8 };
const SMALLEST_SCALE = 0.85;

const percent = (share: number): string => `${(share * 100).toFixed(3)}%`;
const tooltip = (task: TaskReport): string => `${task.id} ${oneLine(task.title, 120)}: ${statusWord(task)}`;

export const taskAnchor = (key: string): string => `task-${key}`;

/** A cell for each task, in the plan's order. */
export const taskStrip = ({ tasks }: Report): Markup =>
  markup`<nav class="strip" aria-label="Tasks">${tasks.map(
    (task) =>
      markup`<a class="${pickTone(statusWord(task))}" href="#${taskAnchor(task.key)}" title="${tooltip(task)}" tabindex="-1"></a>`,
  )}</nav>`;

const LEGEND: Record<Tone, string> = {
  plain: 'agent',
  good: 'check passed',
  bad: 'check failed',
  warning: "interrupted, or not the task's own failure",
  quiet: 'check with no verdict',
};

export function timelineFigure({ timeline: { lanes, lengthMs }, tasks }: Report): Markup {
  if (!lanes.length) return markup`<p class="note">No agent has started yet.</p>`;
  const ids = new Map(tasks.map(({ key, id }) => [key, id]));
  const bar = ({ task, attempt, title, tone, from, to }: Bar): Markup => {
    const id = ids.get(task) ?? task;
    const about = `${id}, attempt ${attempt}, ${title}, ${duration((to - from) * lengthMs)}`;
    const place = `left:${percent(from)};width:${percent(to - from)}`;
    return markup`<a class="${tone}" style="${place}" href="#${taskAnchor(task)}" title="${about}" tabindex="-1"><span>${id}</span></a>`;
  };
  const ticks = [0.25, 0.5, 0.75, 1].map((share) => markup`<span>${duration(share * lengthMs)}</span>`);
  const legend = Object.entries(LEGEND).map(([tone, text]) => markup`<span><i class="${tone}"></i>${text}</span>`);
  return markup`<div class="card timeline">
${lanes.map(({ name, bars }) => markup`<span>${name}</span><div class="lane">${bars.map(bar)}</div>\n`)}
<span></span><div class="axis">${ticks}</div>
<div class="legend">${legend}</div>
</div>`;
}

/** A box grows to hold its text. The font is monospaced, so that its width is known without a browser. */
function layOutBox(task: TaskReport): { id: string[]; title: string[]; width: number; height: number } {
  const id = wrapText(`${oneLine(task.id, 120)} · ${statusWord(task)}`, BOX.columns);
  const title = wrapText(oneLine(task.title, 90), BOX.columns);
  const height = (id.length + title.length) * BOX.lineHeight + 2 * BOX.padding;
  return { id, title, width: BOX.columns * BOX.columnWidth + 2 * BOX.padding, height };
}

export function graphFigure({ tasks }: Report): Markup {
  const graph = layOutGraph(tasks);
  const { nodes, edges, leftOut } = graph;
  const note = leftOut ? markup`<p class="note">${leftOutText(graph)}</p>` : undefined;
  if (!nodes.length) return note ?? markup`<p class="note">The plan declares no dependencies between its tasks.</p>`;

  const layout = new dagre.Graph();
  layout.setGraph({ rankdir: 'LR', nodesep: 12, edgesep: 8, ranksep: 44, marginx: 2, marginy: 2 });
  for (const task of nodes) layout.setNode(taskAnchor(task.key), layOutBox(task));
  for (const [from, to] of edges) layout.setEdge(taskAnchor(from), taskAnchor(to), {});
  dagre.layout(layout);

  const arrows = edges.map(([from, to]) => {
    const { points } = layout.edge(taskAnchor(from), taskAnchor(to));
    return markup`<polyline points="${points.map(({ x, y }) => `${Math.round(x)},${Math.round(y)} `)}"/>`;
  });
  const boxes = nodes.map((task) => {
    const { x, y } = layout.node(taskAnchor(task.key));
    const { id, title, width, height } = layOutBox(task);
    const lines = [...id, ...title].map(
      (line, row) =>
        markup`<text x="${BOX.padding}" y="${BOX.padding + (row + 0.75) * BOX.lineHeight}" class="${row < id.length && 'id'}">${line}</text>`,
    );
    return markup`<a href="#${taskAnchor(task.key)}" class="${pickTone(statusWord(task))}" transform="translate(${x - width / 2} ${y - height / 2})"><title>${tooltip(task)}</title>
<rect width="${width}" height="${height}" rx="6"/>${lines}</a>`;
  });
  const { width, height } = layout.graph();
  return markup`<div class="card graph"><svg viewBox="0 0 ${width} ${height}" style="max-width:${width}px;min-width:${width * SMALLEST_SCALE}px" role="group" aria-label="Dependencies">
<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>
${arrows}${boxes}</svg></div>${note}`;
}
