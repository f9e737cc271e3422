import { killTree } from './kill-tree.js';
import { stopJob } from './job.js';
import { markerEnv, ownerMarker } from './markers.js';
import { listOpenJobs } from './records.js';
import { processTable } from './table.js';

/** Add this to the environment of a child that is no job, such as git, so that `killOwned` finds it. */
export const ownerEnv = (owner: string): Record<string, string> => markerEnv(ownerMarker(owner));

/** The ids of an owner's living processes. */
export const listOwned = (owner: string): number[] =>
  processTable
    .list()
    .filter((entry) => entry.pid !== process.pid && entry.markers().includes(ownerMarker(owner)))
    .map(({ pid }) => pid);

/** Ends all of an owner's processes and records its jobs as stopped. Works from any process. */
export async function killOwned(owner: string): Promise<void> {
  // stopJob asks for the stop before it first waits, so no supervisor takes the signals below for a stranger's.
  const endings = [...listOpenJobs(owner).map(stopJob), killTree({ marker: ownerMarker(owner) })];
  // A record that cannot be written must not keep the other processes from being ended.
  await Promise.allSettled(endings);
  await Promise.all(endings);
}
