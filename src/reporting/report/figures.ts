import * as dagre from '@dagrejs/dagre';
import { oneLine } from '../../lib/text.js';
import { duration } from '../format.js';
import { statusWord } from '../task-status.js';
import { spanTitle, pickTone } from '../event-text.js';
import { layOutGraph, leftOutText } from './graph.js';
import { markup, type Markup } from './html.js';
import type { Report, TaskReport } from './report.js';
import type { Bar } from './timeline.js';

const NODE = { width: 150, height: 44 };
const SMALLEST_SCALE = 0.75;
/** About how much of the timeline's width a letter takes. */
const LETTER_SHARE = 0.009;

const percent = (share: number): string => `${(share * 100).toFixed(3)}%`;
const tooltip = (task: TaskReport): string => `${task.id} ${oneLine(task.title, 120)}: ${statusWord(task)}`;

export const taskAnchor = (key: string): string => `task-${key}`;

/** A cell for each task, in the plan's order. */
export const taskStrip = ({ tasks }: Report): Markup =>
  markup`<nav class="strip" aria-label="Tasks">${tasks.map(
    (task) =>
      markup`<a class="${pickTone(statusWord(task))}" href="#${taskAnchor(task.key)}" title="${tooltip(task)}"></a>`,
  )}</nav>`;

export function timelineFigure({ timeline: { lanes, lengthMs }, tasks }: Report): Markup {
  if (!lanes.length) return markup`<p class="note">No agent has started yet.</p>`;
  const ids = new Map(tasks.map(({ key, id }) => [key, id]));
  const bar = ({ span, from, to }: Bar): Markup => {
    const id = ids.get(span.task) ?? span.task;
    const title = `${id}, attempt ${span.attempt}, ${spanTitle(span)}, ${duration((to - from) * lengthMs)}`;
    const kind = span.outcome ?? (span.step === 'check' ? 'passed' : 'agent');
    const place = `left:${percent(from)};width:${percent(to - from)}`;
    return markup`<a class="${kind}" style="${place}" href="#${taskAnchor(span.task)}" title="${title}">${to - from > id.length * LETTER_SHARE && id}</a>`;
  };
  const ticks = [0.25, 0.5, 0.75, 1].map((share) => markup`<span>${duration(share * lengthMs)}</span>`);
  return markup`<div class="card timeline">
${lanes.map(({ name, bars }) => markup`<span>${name}</span><div class="lane">${bars.map(bar)}</div>\n`)}
<span></span><div class="axis">${ticks}</div>
<span></span><div class="legend"><i class="agent"></i>agent<i class="passed"></i>check passed<i class="failed"></i>check failed<i class="excused"></i>interrupted, or already failing</div>
</div>`;
}

export function graphFigure({ tasks }: Report): Markup {
  const graph = layOutGraph(tasks);
  const { nodes, edges, leftOut } = graph;
  const note = leftOut ? markup`<p class="note">${leftOutText(graph)}</p>` : undefined;
  if (!nodes.length) return note ?? markup`<p class="note">The plan declares no dependencies between its tasks.</p>`;

  const layout = new dagre.Graph();
  layout.setGraph({ rankdir: 'LR', nodesep: 12, edgesep: 8, ranksep: 44, marginx: 2, marginy: 2 });
  for (const { key } of nodes) layout.setNode(taskAnchor(key), { ...NODE });
  for (const [from, to] of edges) layout.setEdge(taskAnchor(from), taskAnchor(to), {});
  dagre.layout(layout);

  const arrows = edges.map(([from, to]) => {
    const { points } = layout.edge(taskAnchor(from), taskAnchor(to));
    return markup`<polyline points="${points.map(({ x, y }) => `${Math.round(x)},${Math.round(y)} `)}"/>`;
  });
  const boxes = nodes.map((task) => {
    const { x, y } = layout.node(taskAnchor(task.key));
    return markup`<a href="#${taskAnchor(task.key)}" class="${pickTone(statusWord(task))}"><title>${tooltip(task)}</title>
<svg x="${x - NODE.width / 2}" y="${y - NODE.height / 2}" width="${NODE.width}" height="${NODE.height}"><rect x="1" y="1" width="${NODE.width - 2}" height="${NODE.height - 2}" rx="6"/>
<text x="9" y="18" class="id">${oneLine(task.id, 10)} · ${statusWord(task)}</text><text x="9" y="34">${oneLine(task.title, 22)}</text></svg></a>`;
  });
  const { width, height } = layout.graph();
  return markup`<div class="card graph"><svg viewBox="0 0 ${width} ${height}" style="max-width:${width}px;min-width:${width * SMALLEST_SCALE}px" role="img" aria-label="Dependencies">
<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>
${arrows}${boxes}</svg></div>${note}`;
}
