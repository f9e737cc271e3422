import { UsageError } from '../../lib/errors.js';
import { addTask } from '../../plan/add-task.js';
import { loadPlan } from '../../plan/load.js';
import { hasTitle, listOpenProposals, type Proposal } from '../../run/proposals.js';
import { getRunFile } from '../../run/run-file.js';
import { editTree } from '../../workspace/git/trees.js';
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
  const files = getRunFile(planPaths.plan).filesAt(repository, tip);
  const plan = await loadPlan(planPaths.plan, files, reading);
  if (hasTitle(plan.tasks, proposal.title)) return true;

  const [path, content] = await addTask(plan, files, proposal);
  const file = getRunFile(path);
  await file.editInPlace(() => content);
  if (!file.pathInGit) return true;
  const id = await repository.git.run(['hash-object', '-w', '--stdin', '--no-filters'], content);
  const tree = await editTree(repository, tip, { add: [{ mode: '100644', id, path }] });
  const commit = await repository.commitTree(tree, tip, 'chore: add a proposed task to the plan', 'public');
  if (!(await backend.moveTip(tip, commit))) return false;
  recorder.record({ type: 'tip-moved', commit, cause: 'bookkeeping', message: `Committed ${path}.`, requeued: [] });
  return true;
}
