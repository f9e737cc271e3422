import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { AgentStep } from '../../contract.js';
import { readIfThere } from '../../lib/files.js';
import { diskFiles } from '../../plan/load.js';
import type { Plan, Task } from '../../plan/types.js';
import type { AgentStart } from '../../run/event-parts.js';
import { isInGit } from '../../run/manifest.js';
import type { TaskRecord } from '../../run/task-state.js';
import { decodeText } from '../../workspace/file-tree.js';
import type { Lane } from '../../workspace/lanes/lane.js';
import type { ListNeeds } from '../checks/list-checks.js';
import type { Needs } from '../services.js';

export type PromptNeeds = ListNeeds & Needs<'recorder'>;

export interface Assignment extends Pick<AgentStart, 'base' | 'onto' | 'conflicts' | 'needs' | 'lacks'> {
  step: AgentStep;
  plan: Plan;
  task: Task;
  record: TaskRecord;
  lane: Lane;
  /** A folder for what the prompt points at, and for the agent's result. */
  notes: string;
}

export const resultFilePath = (notes: string): string => join(notes, 'result.json');

/** A file that is kept in place is shown as a copy, so that no agent can tick it. */
export function pathForAgent(path: string, { lane, notes }: Assignment): string {
  if (isInGit(path)) return join(lane.root, path);
  writeFileSync(join(notes, basename(path)), readIfThere(path) ?? '');
  return join(notes, basename(path));
}

/** The progress file or the user's prompt, as an agent that starts on `base` has it. */
export async function readPlanFile(
  { repository }: PromptNeeds,
  path: string,
  base: string,
): Promise<string | undefined> {
  return decodeText(await (isInGit(path) ? repository.files(base) : diskFiles).read(path));
}
