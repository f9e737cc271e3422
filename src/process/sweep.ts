import { endFamily } from './family.js';
import { stopJob } from './job.js';
import { markerEnv, ownerMarker } from './markers.js';
import { jobsOf } from './records.js';

/** Add this to the environment of a child that is no job, such as git, so that `endProcesses` finds it. */
export const ownerEnv = (owner: string): Record<string, string> => markerEnv(ownerMarker(owner));

/** Ends all of an owner's processes and records its jobs as stopped. Works from any process. */
export async function endProcesses(owner: string): Promise<void> {
  // stopJob asks for the stop before it first waits, so no keeper takes the signals below for a stranger's.
  const endings = [...jobsOf(owner).map(stopJob), endFamily({ marker: ownerMarker(owner) })];
  // A record that cannot be written must not cut the sweep short.
  await Promise.allSettled(endings);
  await Promise.all(endings);
}
