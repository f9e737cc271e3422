import type { Role } from '../types.js';
import type { Settings } from '../../lib/config/schema.js';
import type { ApprovalPolicy } from './tools/effects.js';
import type { Workspace } from './guardrails/paths.js';
import type { SessionLimits } from './limits.js';
import type { ModelChoice } from './model/choice.js';
import type { SessionCheck, Emit, Prompter } from './types.js';
import type { Sandbox } from '../../lib/sandbox/types.js';

export const DEFAULT_TURNS = 200;

/** All that a process decides about how its session works. None of it comes from Temporal. */
export interface SessionSetup {
  settings: Settings;
  choice: ModelChoice;
  workspace: Workspace;
  role: Role;
  policy: ApprovalPolicy;
  limits: SessionLimits;
  /** The checks in force, where the loop has named them. */
  checks?: SessionCheck[];
  /** Whether a reply in words alone may end a task. */
  acceptsAnswer: boolean;
  env: NodeJS.ProcessEnv;
  /** For each command. In the loop the whole agent is in a sandbox already. */
  createSandbox?: () => Sandbox;
  prompter?: Prompter;
  emit: Emit;
}
