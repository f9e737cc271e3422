import { rmSync } from 'node:fs';
import { Remote } from '../fleet/remote.js';
import { Checkout } from '../repo/checkout.js';
import { Repository } from '../repo/repository.js';
import type { StoredRun } from '../run/store.js';
import { workflowUrl, type Temporal } from '../server/connect.js';
import { LocalSite } from '../steps/local-site.js';
import { OpenRun } from '../steps/open-run.js';
import { recordStart } from '../steps/start.js';
import { messageOf, UsageError } from '../support/errors.js';
import { connectClient } from './connection.js';
import { exchangeOf, tellFleet } from './fleet.js';
import { startWorkflow } from './workflow.js';

export async function fleetQueueOf(root: string): Promise<string> {
  return new Remote(root).taskQueue().catch((error: unknown) => {
    throw new UsageError(`A fleet needs a remote named origin that you may push to. ${messageOf(error)}`);
  });
}

/** Hands a run to the workers, unless they have it already. Nothing of it needs this machine afterwards. */
export async function launchOnFleet(run: StoredRun, temporal: Temporal, notices: string[]): Promise<void> {
  const { manifest } = run;
  const uiUrl = workflowUrl(temporal, manifest.workflowId);
  const { ending, halt, stopRequested, started, rules } = run.journal.ledger;
  const hadEnded = Boolean(ending ?? halt) || stopRequested;
  if (!(await exchangeOf(run).remote.manifests(run.id)).length) await pushNewRun(run, uiUrl, notices);
  else if (hadEnded && started) await tellFleet(run, { ...started, uiUrl, rules, budgetUsd: rules?.budget });

  const client = connectClient(temporal);
  await startWorkflow(client, manifest, hadEnded ? 'TERMINATE_EXISTING' : 'USE_EXISTING').finally(() =>
    client.connection.close(),
  );
}

async function pushNewRun(run: StoredRun, uiUrl: string | undefined, notices: string[]): Promise<void> {
  const { remote } = exchangeOf(run);
  const { branch } = run.manifest;
  const tip = run.ref('tip');
  // The plan is committed here, from the user's checkout, as for any run.
  const open = await OpenRun.open(run, (opened) => new LocalSite(opened));
  try {
    await recordStart(open, uiUrl, notices);
    await remote.pushLargeFiles(tip);
    await remote.push('--atomic', `${tip}:${tip}`, `${tip}:refs/heads/${branch}`);
  } catch (error) {
    await open.repository.deleteRefs([tip]);
    rmSync(run.path(), { recursive: true });
    throw new UsageError(`${branch} cannot be pushed, so no run was begun. ${messageOf(error)}`);
  } finally {
    open.repository.close();
  }
  await exchangeOf(run).push();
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
    const isCheckedOut = (await checkout.state(run.manifest.papers.belongings)).branch === branch;
    return await (isCheckedOut ? checkout.fastForward(branch, tip, []) : checkout.advance(branch, tip));
  } finally {
    repository.close();
  }
}
