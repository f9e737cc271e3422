import writeFileAtomic from 'write-file-atomic';
import { UsageError } from '../../lib/errors.js';
import { addTask } from '../../plan/add-task.js';
import { diskFiles, loadPlan } from '../../plan/load.js';
import { isInGit } from '../../run/manifest.js';
import { hasTitle, listOpenProposals, type Proposal } from '../../run/proposals.js';
import { currentTip, type TipNeeds } from '../commit/tip.js';
import type { Needs } from '../services.js';

type AddNeeds = TipNeeds & Needs<'readSettings'>;

/** Writes into the plan what the user accepted, and what `accept_proposals` allows. False if there was nothing. */
export async function addAcceptedProposals(run: AddNeeds): Promise<boolean> {
  const { recorder } = run;
  const { proposals } = recorder.state;
  const left = run.readSettings().accept_proposals - proposals.filter(({ isUnasked }) => isUnasked).length;
  const unasked = left > 0 ? listOpenProposals(recorder.state).filter(({ refusal }) => !refusal) : [];
  const due = [...proposals.filter(({ status }) => status === 'accepted'), ...unasked.slice(0, left)];

  for (const proposal of due) {
    const { title, status } = proposal;
    try {
      if (await addToPlan(run, proposal))
        recorder.record({ type: 'proposal-added', title, unasked: status === 'open' });
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      recorder.record({ type: 'proposal-refused', title, message: error.message });
    }
  }
  return due.length > 0;
}

/** Safe to repeat. False if the tip moved meanwhile. */
async function addToPlan(run: AddNeeds, proposal: Proposal): Promise<boolean> {
  const { repository, backend, recorder } = run;
  const { planPaths, reading } = run.stored.manifest;
  const tip = await currentTip(run);
  const files = isInGit(planPaths.plan) ? repository.files(tip) : diskFiles;
  const plan = await loadPlan(planPaths.plan, files, reading);
  if (hasTitle(plan.tasks, proposal.title)) return true;

  const [path, content] = await addTask(plan, files, proposal);
  if (!isInGit(path)) return writeFileAtomic(path, content).then(() => true);
  const tree = await repository.buildTree(tip, async (git) => {
    const blob = await git.run(['hash-object', '-w', '--stdin', '--no-filters'], content);
    await git.run(['update-index', '--add', '--cacheinfo', '100644', blob, path]);
  });
  const commit = await repository.commitTree(tree, tip, 'chore: add a proposed task to the plan', 'public');
  if (!(await backend.moveTip(tip, commit))) return false;
  recorder.record({ type: 'tip-moved', commit, cause: 'bookkeeping', message: `Committed ${path}.`, requeued: [] });
  return true;
}
