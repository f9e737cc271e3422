import type { TaskReport } from './report.js';

export interface Graph {
  nodes: TaskReport[];
  /** From the task that is needed to the one that needs it, by key. */
  edges: [string, string][];
  /** Tasks with dependencies that there was no room for. */
  leftOut: number;
}

const MOST_NODES = 60;
const MOST_EDGES = 150;

/** The tasks that have a part in some dependency. Of a large plan: those in trouble, then those that remain. */
export function graphOf(tasks: TaskReport[]): Graph {
  const needed = new Set(tasks.flatMap(({ dependsOn }) => dependsOn));
  const linked = tasks.filter(({ key, dependsOn }) => dependsOn.length || needed.has(key));
  const rank = ({ status }: TaskReport): number => ['blocked', 'pending', 'optional', 'done'].indexOf(status);

  const chosen = new Set<string>();
  let edges: Graph['edges'] = [];
  for (const { key } of linked.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_NODES)) {
    const more = edgesAmong(linked, new Set([...chosen, key]));
    if (more.length > MOST_EDGES) break;
    chosen.add(key);
    edges = more;
  }
  return { nodes: linked.filter(({ key }) => chosen.has(key)), edges, leftOut: linked.length - chosen.size };
}

const edgesAmong = (tasks: TaskReport[], keys: Set<string>): Graph['edges'] =>
  tasks
    .filter(({ key }) => keys.has(key))
    .flatMap(({ key, dependsOn }) =>
      dependsOn.filter((from) => keys.has(from)).map((from): [string, string] => [from, key]),
    );
