import { buildAgentCommand } from '../../agents/choose.js';
import { listStatePaths } from '../../agents/state-paths.js';
import type { AgentChoice, Role } from '../../agents/types.js';
import type { AgentStep } from '../../contract.js';
import { privateFolder } from '../../lib/files.js';
import type { JobSpec } from '../../lib/process/types.js';
import { chooseBackend } from '../../lib/sandbox/choose.js';
import { digest } from '../../lib/text.js';
import type { BudgetSlice } from '../../run/event-parts.js';
import { sandboxFor, type ConfinementNeeds } from '../confinement.js';
import { buildLaneEnv } from '../lane-commands.js';
import { resultFilePath, type Assignment, type PromptNeeds } from './assignment.js';
import { prepareBuiltinHome } from './confine-builtin.js';
import { buildPrompt } from './prompt.js';

const ROLES: Record<AgentStep, Role> = {
  implement: 'implement',
  approach: 'plan',
  'approach-review': 'review',
  'second-opinion': 'review',
};

/** Writes the agent's prompt. What it gives makes the job, once the agent's share of the budget is known. */
export async function prepareJob(
  run: PromptNeeds & ConfinementNeeds,
  agent: AgentChoice,
  assignment: Assignment,
  attempt: number,
): Promise<(share: BudgetSlice) => Omit<JobSpec, 'folder' | 'log'>> {
  const { stored } = run;
  const settings = run.readSettings();
  const { step, task, record, lane, notes } = assignment;
  const role = ROLES[step];
  const told = await buildPrompt(run, assignment);
  const { checkout } = lane.paths;
  // An agent that is restarted for new guidance must not take up its old conversation.
  const restarts = run.recorder.state.steering.filter((each) => each.restart && (each.task ?? task.key) === task.key);
  const turn = `${record.turn - record.interruptions}${'+'.repeat(restarts.length)}`;
  const invocation = {
    role,
    settings,
    cwd: lane.cwd,
    lane: checkout ? { root: lane.root, checkout, notes } : undefined,
    attemptId: `${stored.id}-${digest(`${task.key} ${step} ${turn}`)}`,
    readable: [notes, privateFolder(stored.path('logs', task.key))],
  };
  const ownHome =
    agent.tool === 'builtin' && (await chooseBackend(settings.sandbox))
      ? prepareBuiltinHome(invocation.attemptId)
      : undefined;
  const sandbox = await sandboxFor(run, lane, {
    isReadOnly: role !== 'implement',
    write: [notes, ...(ownHome ? [ownHome.folder] : [])],
    read: invocation.readable,
    agents: listStatePaths(agent),
  });
  return (share) => {
    const { argv, env } = buildAgentCommand(agent, { ...invocation, ...share });
    return {
      argv,
      cwd: lane.cwd,
      env: buildLaneEnv(lane, {
        ...env,
        ...told.env,
        ...ownHome?.env,
        RALPH_ROLE: role,
        RALPH_ATTEMPT: String(attempt),
      }),
      input: told.prompt,
      owner: stored.owners.agents,
      timeoutMs: settings.timeout,
      idleTimeoutMs: settings.idle_timeout,
      secrets: run.redactor.values,
      sandbox,
      agent: { tool: agent.tool, resultFile: resultFilePath(notes) },
    };
  };
}
