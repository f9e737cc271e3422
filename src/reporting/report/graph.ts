import type { TaskReport } from './report.js';

export interface Graph {
  nodes: TaskReport[];
  /** From the task that is needed to the one that needs it, by key. */
  edges: [string, string][];
  /** Tasks with dependencies that there was no room for. */
  leftOut: number;
}

const MOST_NODES = 60;

/** The tasks that have a part in some dependency. Of a large plan: the unfinished ones, and what they directly need. */
export function layOutGraph(tasks: TaskReport[]): Graph {
  const needed = new Set(tasks.flatMap(({ dependsOn }) => dependsOn));
  const linked = tasks.filter(({ key, dependsOn }) => dependsOn.length || needed.has(key));
  const chosen = new Set(linked.length > MOST_NODES ? mostUrgent(linked) : linked.map(({ key }) => key));
  const nodes = linked.filter(({ key }) => chosen.has(key));
  return { nodes, edges: edgesAmong(nodes), leftOut: linked.length - nodes.length };
}

function mostUrgent(tasks: TaskReport[]): string[] {
  const rank = ({ status, blockedBy }: TaskReport): number =>
    status === 'optional' ? 2 : Number(Boolean(blockedBy) || status === 'pending');
  const open = tasks.filter(({ status }) => status !== 'done').sort((a, b) => rank(a) - rank(b));
  return [...new Set(open.flatMap(({ key, dependsOn }) => [key, ...dependsOn]))].slice(0, MOST_NODES);
}

/** An arrow that others imply is left out: plans that list every earlier task would be unreadable. */
function edgesAmong(nodes: TaskReport[]): Graph['edges'] {
  const needs = new Map(nodes.map(({ key, dependsOn }) => [key, dependsOn]));
  return nodes.flatMap(({ key, dependsOn }) => {
    const implied = new Set(dependsOn.flatMap((from) => needs.get(from) ?? []));
    // A set's iteration reaches what is added on the way.
    for (const further of implied) for (const from of needs.get(further) ?? []) implied.add(from);
    return dependsOn
      .filter((from) => needs.has(from) && !implied.has(from))
      .map((from): [string, string] => [from, key]);
  });
}

export const leftOutText = ({ leftOut }: Graph): string =>
  `A plan this large is drawn only around its unfinished tasks, which leaves out ${leftOut}.`;
