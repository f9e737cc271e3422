import type { Role } from '../agents/types.js';
import type { Settings } from '../config/schema.js';
import type { Policy } from './effects.js';
import type { Workspace } from './guardrails/paths.js';
import type { Limits } from './limits.js';
import type { ModelChoice } from './model/choice.js';
import type { Check, Emit, Person } from './types.js';

export const DEFAULT_TURNS = 200;

/** All that a process decides about how its session works. None of it comes from Temporal. */
export interface Setup {
  settings: Settings;
  choice: ModelChoice;
  workspace: Workspace;
  role: Role;
  policy: Policy;
  limits: Limits;
  /** The checks in force, where the loop has named them. */
  checks?: Check[];
  /** Whether a reply in words alone may end a task. */
  acceptsAnswer: boolean;
  env: NodeJS.ProcessEnv;
  person?: Person;
  emit: Emit;
}
