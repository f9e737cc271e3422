// One task of the built-in agent: every model call and every tool call is an activity. The conversation is a file of
// the worker's, and decides what is due. History holds only the kind of each step and a pointer into that file.
import { continueAsNew, proxyActivities, workflowInfo } from '@temporalio/workflow';
import type { SessionActivities } from '../activities/agent-session.js';
import type { SessionStep } from '../agents/builtin/types.js';

// The agent counts retries and bounds each step itself. A tool may wait for a person.
const { nextStep, callModel, callTool, compact } = proxyActivities<SessionActivities>({
  startToCloseTimeout: '7 days',
  heartbeatTimeout: '30 seconds',
  retry: { initialInterval: '1 second', maximumInterval: '30 seconds' },
});

const ACTIVITIES = { model: callModel, tool: callTool, compact };

export async function session(): Promise<void> {
  let step: SessionStep = await nextStep();
  while (step.kind !== 'end') {
    if (workflowInfo().continueAsNewSuggested) await continueAsNew<typeof session>();
    const summary = `${step.tool ?? step.kind}, entry ${step.entry}`;
    step = await ACTIVITIES[step.kind].executeWithOptions({ summary }, []);
  }
}
