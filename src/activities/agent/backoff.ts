// Endings that say nothing about the task, and so spend none of its attempts. Each is bounded in its own way.
import type { AgentError, AgentReport } from '../../agents/types.js';
import type { Settings } from '../../lib/config/schema.js';
import type { JobResult } from '../../lib/process/types.js';
import { listFlagsToRaise } from '../../run/budget.js';
import type { EventBody } from '../../run/events.js';
import { cooldownKey, LOCAL_MACHINE, type RunState } from '../../run/run-state.js';
import { describeWorkerFault } from '../../run/stop-switch.js';
import type { TaskRecord } from '../../run/task-state.js';

/** An agent that dies this often in a row is taken to bring it on itself. */
const FREE_CRASHES = 10;

/** The first crash is taken for an accident, and only those after it are waited out. */
const CRASH_BACK_OFF = { firstMs: 500, longestMs: 15_000 };

const BACK_OFF = {
  transient: { firstMs: 2_000, longestMs: 300_000, most: 12 },
  limit: { firstMs: 60_000, longestMs: 3_600_000, most: 48 },
};

export interface Interruption {
  cause: 'crash' | 'stop' | 'service';
  events: EventBody[];
}

interface AgentOnMachine {
  tool: string;
  machine: string;
}

export function classifyInterruption(
  state: RunState,
  settings: Settings,
  record: TaskRecord,
  agent: AgentOnMachine,
  { end, report }: JobResult<AgentReport>,
): Interruption | undefined {
  if (end === 'stopped') return { cause: 'stop', events: [] };
  if (end === 'killed' || end === 'lost')
    return record.crashes < FREE_CRASHES
      ? { cause: 'crash', events: waitAfterCrash(agent, record.crashes) }
      : undefined;
  // Some agents wait out a limit by themselves until we end them. One that recovered from a passing error and then hung has failed.
  const error = end === 'exited' || report?.trouble?.kind !== 'transient' ? report?.trouble : undefined;
  switch (error?.kind) {
    case 'limit':
    case 'transient':
      return { cause: 'service', events: [startCooldown(state, agent, error)] };
    case 'fatal':
      return { cause: 'service', events: [describeWorkerFault(agent.machine, error.message)] };
    case 'budget':
      // With several lanes it had only a share, and goes on with another for as long as the budget lasts.
      if (settings.parallel > 1 && (report?.usage.costUsd || report?.usage.tokens))
        return { cause: 'service', events: [] };
      return { cause: 'service', events: [haltAtBudget(state, settings)] };
    default:
      return undefined;
  }
}

function haltAtBudget(state: RunState, settings: Settings): EventBody {
  const resume = ['ralph-temporal resume', ...listFlagsToRaise(state, settings, true)].join(' ');
  return { type: 'halted', message: `The budget is spent. Raise it with \`${resume}\`.`, atBudget: true };
}

const toHolder = ({ tool, machine }: AgentOnMachine): { tool: string; machine?: string } =>
  machine === LOCAL_MACHINE ? { tool } : { tool, machine };

function waitAfterCrash(agent: AgentOnMachine, earlierCrashes: number): EventBody[] {
  if (!earlierCrashes) return [];
  const until = Date.now() + Math.min(CRASH_BACK_OFF.longestMs, CRASH_BACK_OFF.firstMs * 2 ** (earlierCrashes - 1));
  const message = `It was killed ${earlierCrashes + 1} times in a row, perhaps for want of memory.`;
  return [{ type: 'held', ...toHolder(agent), cause: 'transient', message, until }];
}

function startCooldown(
  state: RunState,
  agent: AgentOnMachine,
  error: Extract<AgentError, { kind: 'limit' | 'transient' }>,
): EventBody {
  const { tool, machine } = agent;
  const { kind: cause, message } = error;
  const { firstMs, longestMs, most } = BACK_OFF[cause];
  const streak = state.cooldowns.get(cooldownKey(tool, machine))?.streak ?? 0;
  if (streak >= most)
    return describeWorkerFault(machine, `${tool} has been out of service ${most} times in a row: ${message}`);
  const now = Date.now();
  const resetsAt = cause === 'limit' ? (error.resetsAt ?? 0) : 0;
  // A reset that has only just passed is worth a prompt second try.
  const backOffMs = Math.min(longestMs, (resetsAt ? BACK_OFF.transient.firstMs : firstMs) * 2 ** streak);
  return { type: 'held', ...toHolder(agent), cause, message, until: resetsAt > now ? resetsAt : now + backOffMs };
}
