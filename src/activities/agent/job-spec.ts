import { join } from 'node:path';
import { buildAgentCommand } from '../../agents/choose.js';
import { listStatePaths } from '../../agents/state-paths.js';
import type { AgentChoice, Role } from '../../agents/types.js';
import type { AgentStep } from '../../contract.js';
import { privateFolder } from '../../lib/files.js';
import type { JobSpec } from '../../lib/process/types.js';
import { chooseSandboxBackend } from '../../lib/sandbox/choose.js';
import { digest } from '../../lib/text.js';
import type { BudgetSlice } from '../../run/event-parts.js';
import type { Lane } from '../../workspace/lanes/lane.js';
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

export type JobNeeds = PromptNeeds & ConfinementNeeds;

/** Makes the job, once the agent's share of the budget is known. */
type MakeJob = (share: BudgetSlice) => Omit<JobSpec, 'folder' | 'log'>;

interface AgentCall {
  role: Role;
  /** The same for every process of one attempt. */
  name: string;
  lane: Lane;
  notes: string;
  /** The folder of the logs that it may read, relative to the run's. */
  logs: string;
  prompt: string;
  env: JobSpec['env'];
}

/** Writes the prompt for a step of a task, and describes its job. */
export async function prepareJob(
  run: JobNeeds,
  agent: AgentChoice,
  assignment: Assignment,
  attempt: number,
): Promise<MakeJob> {
  const { step, task, record, lane, notes } = assignment;
  const { prompt, env } = await buildPrompt(run, assignment);
  // The name picks the built-in agent's session. An interrupted process takes up its conversation, and one that is
  // restarted for new guidance does not.
  const restarts = run.recorder.state.steering.filter((each) => each.restart && (each.task ?? task.key) === task.key);
  const turn = `${record.turn - record.interruptions}${'+'.repeat(restarts.length)}`;
  return describeJob(run, agent, {
    role: ROLES[step],
    name: `${task.key} ${step} ${turn}`,
    lane,
    notes,
    logs: join('logs', task.key),
    prompt,
    env: { ...env, RALPH_ATTEMPT: String(attempt) },
  });
}

export async function describeJob(run: JobNeeds, agent: AgentChoice, call: AgentCall): Promise<MakeJob> {
  const { stored } = run;
  const settings = run.readSettings();
  const { role, lane, notes } = call;
  const { checkout } = lane.paths;
  const invocation = {
    role,
    settings,
    cwd: lane.cwd,
    lane: checkout ? { root: lane.root, checkout, notes } : undefined,
    attemptId: `${stored.id}-${digest(call.name)}`,
    readable: [notes, privateFolder(stored.path(call.logs))],
  };
  const ownHome =
    agent.tool === 'builtin' && (await chooseSandboxBackend(settings.sandbox))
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
        ...call.env,
        ...ownHome?.env,
        RALPH_ROLE: role,
      }),
      input: call.prompt,
      owner: stored.owners.agents,
      timeoutMs: settings.timeout,
      idleTimeoutMs: settings.idle_timeout,
      secrets: run.redactor.values,
      sandbox,
      agent: { tool: agent.tool, resultFile: resultFilePath(notes) },
    };
  };
}
