import type { SelfReport } from '../../agents/types.js';
import { oneLine } from '../../lib/text.js';
import { isPlanFile } from '../../plan/formats/file-names.js';
import { loadPlan } from '../../plan/load.js';
import type { Plan, Task } from '../../plan/types.js';
import type { EventBody } from '../../run/events.js';
import { hasTitle } from '../../run/proposals.js';
import { getRunFile } from '../../run/run-file.js';
import { filesOnDisk } from '../../workspace/checks/discover.js';
import type { Snapshot } from '../../workspace/lanes/snapshot.js';
import type { Needs } from '../services.js';
import type { AgentInLane } from './save-work.js';

type ProposalNeeds = Needs<'stored' | 'recorder' | 'redactor' | 'plans'>;

const MOST_PER_ATTEMPT = 100;
const LONGEST_DESCRIPTION = 4000;

/** The new work that an agent named in its result, or wrote into its own copy of the plan. */
export async function findProposals(
  run: ProposalNeeds,
  agent: AgentInLane,
  snapshot: Snapshot,
  statement?: SelfReport,
): Promise<EventBody[]> {
  const plan = await run.plans.readAt(agent.start.base);
  const written = await listAddedTasks(run, agent, snapshot, plan);
  const found = [...(statement?.proposals ?? []), ...written.map(({ title, text }) => ({ title, description: text }))];
  const known: { title: string }[] = [...plan.tasks, ...run.recorder.state.proposals];
  return found.slice(0, MOST_PER_ATTEMPT).flatMap((proposal): EventBody[] => {
    const title = oneLine(run.redactor.redact(proposal.title), 200);
    if (!title || hasTitle(known, title)) return [];
    known.push({ title });
    const description = run.redactor.redact(proposal.description).slice(0, LONGEST_DESCRIPTION);
    return [{ type: 'proposed', task: agent.key, proposal: { title, description } }];
  });
}

async function listAddedTasks(
  { stored }: ProposalNeeds,
  { key, job, lane }: AgentInLane,
  { withheld }: Snapshot,
  plan: Plan,
): Promise<Task[]> {
  const notes = stored.jobPath(key, job, 'notes');
  const { folder, path } = getRunFile(plan.path).findAgentCopy({ root: lane.root, notes });
  // The snapshot tells whether anything in the lane was edited, which saves reading a long plan again.
  if (folder === lane.root && !withheld.some((file) => isPlanFile(plan, file.path))) return [];
  const edited = await loadPlan(path, filesOnDisk(folder), plan.reading).catch(() => undefined);
  const keys = new Set(plan.tasks.map((task) => task.key));
  return edited?.tasks.filter((task) => !task.done && !keys.has(task.key)) ?? [];
}
