import { rulesOf, Remote } from '../fleet/remote.js';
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

/** Hands a run, new or ended, to the workers. Nothing of it needs this machine afterwards. */
export async function launchOnFleet(run: StoredRun, temporal: Temporal, notices: string[]): Promise<void> {
  const { manifest } = run;
  const { remote } = exchangeOf(run);
  const uiUrl = workflowUrl(temporal, manifest.workflowId);
  const { settings } = run.readSettings();
  const hadEnded = Boolean(run.journal.ledger.ending);

  if (!(await remote.manifests(run.id)).length) {
    run.journal.append({ type: 'settings-changed', rules: rulesOf(settings) });
    // The plan is committed here, from the user's checkout, as for any run.
    const open = await OpenRun.open(run, (opened) => new LocalSite(opened));
    await recordStart(open, uiUrl, notices).finally(() => open.repository.close());
    await remote
      .push('--atomic', `${run.ref('tip')}:${run.ref('tip')}`, `${run.ref('tip')}:refs/heads/${manifest.branch}`)
      .catch((error: unknown) => {
        throw new UsageError(`${manifest.branch} cannot be pushed. ${messageOf(error)}`);
      });
    await exchangeOf(run).push();
    await remote.publishManifest(manifest);
  } else if (hadEnded) {
    const { agent = '', parallel = 1 } = run.journal.ledger.started ?? {};
    run.journal.append({ type: 'run-started', agent, parallel, uiUrl, budgetUsd: run.journal.ledger.rules?.budget });
  }

  await tellFleet(run);
  const client = connectClient(temporal);
  await startWorkflow(client, manifest, hadEnded ? 'TERMINATE_EXISTING' : 'USE_EXISTING').finally(() =>
    client.connection.close(),
  );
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
