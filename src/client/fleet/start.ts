import { rmSync } from 'node:fs';
import { openLocalServices } from '../../activities/open-services.js';
import { recordStart } from '../../activities/state/start.js';
import { messageOf, UsageError } from '../../lib/errors.js';
import { FLEET_AGENT, pickRunSettings } from '../../run/run-settings.js';
import type { StoredRun } from '../../run/store.js';
import { connectClient } from '../../temporal/client.js';
import { workflowUrl, type Temporal } from '../../temporal/connect.js';
import { startWorkflow } from '../../temporal/run-workflow.js';
import { Repository } from '../../workspace/git/repository.js';
import { Checkout } from '../../workspace/git/user-checkout.js';
import { getJournalSync, sendToFleet } from './remote-runs.js';

/** Hands a run to the workers, unless they have it already. Nothing of it needs this machine afterwards. */
export async function launchOnFleet(run: StoredRun, temporal: Temporal, notices: string[]): Promise<void> {
  const { manifest } = run;
  const uiUrl = workflowUrl(temporal, manifest.workflowId);
  const { ending, halt, stopRequested, started, runSettings: rules } = run.journal.state;
  const hadEnded = Boolean(ending ?? halt) || stopRequested;
  if (!(await getJournalSync(run).remote.manifests(run.id)).length) await pushNewRun(run, uiUrl, notices);
  else if (hadEnded && started) await sendToFleet(run, { ...started, uiUrl, rules, budgetUsd: rules?.budget });

  const client = connectClient(temporal);
  await startWorkflow(client, manifest, hadEnded ? 'TERMINATE_EXISTING' : 'USE_EXISTING').finally(() =>
    client.connection.close(),
  );
}

async function pushNewRun(run: StoredRun, uiUrl: string | undefined, notices: string[]): Promise<void> {
  const { remote } = getJournalSync(run);
  const { branch } = run.manifest;
  const tip = run.ref('tip');
  // The plan is committed here, from the user's checkout, as for any run.
  const open = await openLocalServices(run);
  try {
    await recordStart(open, { agent: FLEET_AGENT, uiUrl, rules: pickRunSettings(open.readSettings()) }, notices);
    await remote.pushLargeFiles(tip);
    await remote.push('--atomic', `${tip}:${tip}`, `${tip}:refs/heads/${branch}`);
  } catch (error) {
    await open.repository.deleteRefs([tip]);
    rmSync(run.path(), { recursive: true });
    throw new UsageError(`${branch} cannot be pushed, so no run was begun. ${messageOf(error)}`);
  } finally {
    open.repository.close();
  }
  await getJournalSync(run).push();
  await remote.publishManifest(run.manifest);
}

/** Brings this clone's branch up to what the fleet landed, if git allows. Gives its reason otherwise. */
export async function catchUpWithFleet(run: StoredRun): Promise<string | undefined> {
  const { root, branch } = run.manifest;
  const repository = await Repository.open(root);
  try {
    const checkout = new Checkout(repository);
    const tip = await repository.resolve(run.ref('tip'));
    if (!tip) return undefined;
    const isCheckedOut = (await checkout.state(run.manifest.planPaths.autoCommitted)).branch === branch;
    return await (isCheckedOut ? checkout.fastForward(branch, tip, []) : checkout.advance(branch, tip));
  } finally {
    repository.close();
  }
}
