import { join } from 'node:path';
import type { AgentStep } from '../../contract.js';
import type { Plan, Task } from '../../plan/types.js';
import type { AgentStart } from '../../run/event-parts.js';
import { getRunFile } from '../../run/run-file.js';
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

export const pathForAgent = (path: string, { lane, notes }: Assignment): string =>
  getRunFile(path).showToAgent({ root: lane.root, notes });

/** The progress file or the user's prompt, as an agent that starts on `base` has it. */
export async function readPlanFile(
  { repository }: PromptNeeds,
  path: string,
  base: string,
): Promise<string | undefined> {
  return decodeText(await getRunFile(path).filesAt(repository, base).read(path));
}
