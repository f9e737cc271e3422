import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../errors.js';
import { processTable } from './table.js';
import type { Identity, ProcessEntry } from './types.js';

/** The processes that carry a marker, and all that descend from them. */
export interface ProcessTree {
  marker: string;
  /** Its first process. It counts even if it has dropped its environment. */
  rootProcess?: Identity;
  /** Only for the root process's own parent, which knows that this number has not passed to a stranger. */
  session?: number;
  /** No member is older than this process. */
  since?: Identity;
}

const GRACE_MS = 1000;
/** A process that is stuck in the kernel outlasts SIGKILL, and must not hold us up for ever. */
const KILL_WAIT_MS = 400;

/** SIGTERM, then SIGKILL for whatever is left after the grace. Returns as soon as all are gone. */
export async function killTree(tree: ProcessTree, graceMs = GRACE_MS): Promise<void> {
  let start: number | undefined;
  const signalled = new Map<number, string>();
  for (let pause = 2; ; pause = Math.min(pause * 2, 40)) {
    const members = findMembers(tree, signalled);
    // On a busy machine the first search can outlast the grace, and SIGKILL would then come with no warning.
    start ??= performance.now();
    const waited = performance.now() - start;
    for (const { pid, started } of members) {
      if (waited >= graceMs) signal(pid, 'SIGKILL');
      else if (signalled.get(pid) !== started) {
        signal(pid, 'SIGTERM');
        signal(pid, 'SIGCONT');
      }
      signalled.set(pid, started);
    }
    if (members.length === 0 || waited > graceMs + KILL_WAIT_MS) return;
    await sleep(pause);
  }
}

/** `known` keeps hold of members whose only link was a parent that has died since. */
function findMembers({ marker, rootProcess, session, since }: ProcessTree, known: Map<number, string>): ProcessEntry[] {
  const members: ProcessEntry[] = [];
  let unmarked: ProcessEntry[] = [];
  for (const entry of processTable.list(since)) {
    if (entry.pid === process.pid) continue;
    const markers = entry.markers();
    const isRoot = entry.pid === rootProcess?.pid && entry.started === rootProcess.started;
    if (isRoot || known.get(entry.pid) === entry.started || markers.includes(marker)) members.push(entry);
    // One with other markers only, such as the Temporal server, was set apart on purpose.
    else if (markers.length === 0) unmarked.push(entry);
  }

  // Only a group or session that a member leads counts, since a member may also sit in the user's own session.
  const leaders = new Set([...members.map(({ pid }) => pid), ...(session ? [session] : [])]);
  const isLinked = (entry: ProcessEntry) =>
    [entry.parent, entry.group, entry.session].some((id) => id && leaders.has(id));
  for (let linked; (linked = unmarked.filter(isLinked)).length > 0;) {
    unmarked = unmarked.filter((entry) => !isLinked(entry));
    members.push(...linked);
    for (const { pid } of linked) leaders.add(pid);
  }
  return members;
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if (!hasCode(error, 'ESRCH', 'EPERM')) throw error;
  }
}
