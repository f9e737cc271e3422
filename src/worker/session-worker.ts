import { once } from 'node:events';
import { hostname } from 'node:os';
import { createSessionActivities } from '../activities/agent-session.js';
import type { Agent } from '../agents/builtin/agent.js';
import { createRuntime, type AgentRuntime } from '../agents/builtin/assemble.js';
import { toPause } from '../agents/builtin/limits.js';
import type { Session } from '../agents/builtin/sessions.js';
import type { SessionSetup } from '../agents/builtin/setup.js';
import type { SessionEnding, Pause } from '../agents/builtin/types.js';
import { findTemporal, keepServerAlive } from '../temporal/connect.js';
import { messageOf } from '../lib/errors.js';
import { digest } from '../lib/text.js';
import { hostWorker, type HostedWorker } from '../worker.js';
import { reattachWorkflow, connectClient } from '../temporal/client.js';

const SESSION_WORKFLOW = 'session';
const TERMINATE_MS = 1000;

export interface HostedSession extends Pick<AgentRuntime, 'prompt' | 'note'> {
  /** Works on the open task until it ends or pauses. An abort leaves it open, with nothing running. */
  work(signal: AbortSignal): Promise<SessionEnding | Pause>;
  stop(): Promise<void>;
}

/** Runs a session's tasks as workflows, on a task queue that only this process polls. */
export async function hostSession(session: Session, setup: SessionSetup): Promise<HostedSession> {
  const [temporal, runtime] = await Promise.all([
    findTemporal(setup.settings, { start: true }),
    createRuntime(session, setup),
  ]);
  const client = connectClient(temporal);
  const releaseServer = keepServerAlive(setup.settings);
  // Machines that share a cluster do not share sessions.
  const workflowId = `session-${session.id}-${digest(`${hostname()} ${session.folder}`, 4)}`;
  let worker: HostedWorker | undefined;
  let agent: Agent | undefined;

  async function runWorkflow(signal: AbortSignal): Promise<void> {
    const isReattached = !worker && (await reattachWorkflow(client, workflowId));
    const activities = createSessionActivities(() => agent);
    worker ??= await hostWorker({ temporal, taskQueue: workflowId, activities });
    if (signal.aborted) return;
    const aborted = once(signal, 'abort');
    const handle = isReattached
      ? client.workflow.getHandle(workflowId)
      : await client.workflow.start(SESSION_WORKFLOW, {
          workflowId,
          taskQueue: workflowId,
          workflowIdConflictPolicy: 'TERMINATE_EXISTING',
          staticSummary: `Built-in agent, session ${session.id}`,
        });
    await Promise.race([handle.result(), worker.running, aborted]);
  }

  return {
    prompt: runtime.prompt,
    note: runtime.note,
    async work(signal) {
      const over = new AbortController();
      const working = AbortSignal.any([signal, over.signal]);
      const current = (agent = runtime.agent(working));
      const failure =
        current.next().kind !== 'end' &&
        (await client.withAbortSignal(working, () => runWorkflow(working)).catch(messageOf));
      over.abort();
      // Only the conversation is believed: anyone who reaches the server can end a workflow.
      const outcome = await current.outcome();
      if (outcome) return outcome;

      const terminate = () => client.workflow.getHandle(workflowId).terminate('Interrupted');
      await client.withDeadline(Date.now() + TERMINATE_MS, terminate).catch(() => undefined);
      if (signal.aborted) return { outcome: 'interrupted', summary: 'Interrupted.' };
      const message = `The session's workflow ended before its task did${failure ? `: ${failure}` : '.'}`;
      return toPause({ kind: 'transient', message });
    },
    async stop() {
      releaseServer();
      await worker?.stop();
      await client.connection.close();
    },
  };
}
