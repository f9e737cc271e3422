import { commandFor } from '../agents/index.js';
import type { AgentChoice, Role } from '../agents/types.js';
import type { AgentStep } from '../contract.js';
import type { JobSpec } from '../process/types.js';
import type { Share } from '../run/events.js';
import { privateFolder } from '../support/files.js';
import { digest } from '../support/text.js';
import { environmentIn } from './lane-jobs.js';
import type { OpenRun } from './open-run.js';
import { brief, resultFileIn, type Assignment } from './prompt.js';

const ROLES: Record<AgentStep, Role> = {
  implement: 'implement',
  approach: 'plan',
  'approach-review': 'review',
  'second-opinion': 'review',
};

/** Writes the agent's prompt. What it gives makes the job, once the agent's share of the budget is known. */
export async function prepareJob(
  run: OpenRun,
  agent: AgentChoice,
  assignment: Assignment,
  attempt: number,
): Promise<(share: Share) => Omit<JobSpec, 'folder' | 'log'>> {
  const { settings, stored } = run;
  const { step, task, record, lane, notes } = assignment;
  const role = ROLES[step];
  const told = await brief(run, assignment);
  const invocation = {
    role,
    settings,
    cwd: lane.cwd,
    attemptId: `${stored.id}-${digest(`${task.key} ${step} ${record.turn - record.interruptions}`)}`,
    readable: [notes, privateFolder(stored.path('logs', task.key))],
  };
  return (share) => {
    const { argv, env } = commandFor(agent, { ...invocation, ...share });
    return {
      argv,
      cwd: lane.cwd,
      env: environmentIn(lane, { ...env, ...told.env, RALPH_ROLE: role, RALPH_ATTEMPT: String(attempt) }),
      input: told.prompt,
      owner: stored.owners.agents,
      timeoutMs: settings.timeout,
      idleTimeoutMs: settings.idle_timeout,
      secrets: run.secrets,
      agent: { tool: agent.tool, resultFile: resultFileIn(notes) },
    };
  };
}
