import { rmSync } from 'node:fs';
import { openLocalServices } from '../../activities/open-services.js';
import { recordStart } from '../../activities/state/start.js';
import { messageOf, UsageError } from '../../lib/errors.js';
import { findFleetTaskQueue } from '../../run/fleet/remote.js';
import { getRunFile } from '../../run/run-file.js';
import { FLEET_AGENT, pickRunSettings } from '../../run/run-settings.js';
import type { StoredRun } from '../../run/store.js';
import { connectClient } from '../../temporal/client.js';
import { findTemporal, workflowUrl } from '../../temporal/connect.js';
import { startWorkflow } from '../../temporal/run-workflow.js';
import type { Repository } from '../../workspace/git/repository.js';
import { attachToRun, type Dispatch, type Launched, type NewRun } from '../backend/backend.js';
import { closeIfReachable } from '../backend/stopping.js';
import { getJournalSync, pullNow, sendToFleet } from './remote-runs.js';

export async function findFleetQueue({ repository, planPaths, flags, notices }: NewRun): Promise<string> {
  if ([planPaths.plan, planPaths.progress, planPaths.prompt].some((path) => path && !getRunFile(path).pathInGit)) {
    throw new UsageError(
      'A fleet can use only what git holds. Move the plan, its progress file and the prompt into the repository, and do not ignore them.',
    );
  }
  if (flags.tool ?? flags.agent_cmd ?? flags.checks)
    notices.push('Each worker uses its own agent and checks, and not those given here.');
  return findFleetTaskQueue(repository.root);
}

export async function rejoinFleet(run: StoredRun): Promise<Launched | undefined> {
  await pullNow(run);
  const { started, ending } = run.journal.state;
  if (!started || ending) return undefined;
  // Its workflow may have been lost with Temporal's database.
  return launchOnFleet(run, {
    temporal: await findTemporal(run.readSettings().settings, { start: true }),
    notices: [],
  });
}

/** A fleet that finished while this clone was away leaves only its ending to be shown, and its work to be fetched. */
export async function findUnseenEnding(run: StoredRun, repository: Repository): Promise<Launched | undefined> {
  if (run.journal.state.ending?.kind !== 'complete') return undefined;
  const [head, tip] = [await repository.resolve(`refs/heads/${run.manifest.branch}`), run.ref('tip')];
  const isBehind = head && (await repository.isAncestor(head, tip)) && !(await repository.isAncestor(tip, head));
  const from = run.journal.entries.findLastIndex(({ events }) => events.some(({ type }) => type === 'run-ended'));
  return isBehind ? { run, from } : undefined;
}

/** Hands a run to the workers, unless they have it already. Nothing of it needs this machine afterwards. */
export async function launchOnFleet(run: StoredRun, { temporal, notices }: Dispatch): Promise<Launched> {
  const launched = attachToRun(run);
  const { manifest } = run;
  const uiUrl = workflowUrl(temporal, manifest.workflowId);
  const sync = await getJournalSync(run);
  await sync.exclusively(() => sync.mirror.fetchIfChanged());
  if (sync.mirror.isMissing) await pushNewRun(run, uiUrl, notices);
  await sync.shared.readStored();
  // Temporal may have lost the log, or never have heard of it.
  await sync.shared.openLog();
  await sync.sync();
  const { ending, halt, stopRequested, started, runSettings } = run.journal.state;
  const hadEnded = Boolean(ending ?? halt) || stopRequested;
  if (hadEnded) await closeIfReachable(run);
  if (hadEnded && started)
    await sendToFleet(run, { ...started, uiUrl, rules: runSettings, budgetUsd: runSettings?.budget });

  const client = connectClient(temporal);
  await startWorkflow(client, manifest, hadEnded ? 'TERMINATE_EXISTING' : 'USE_EXISTING').finally(() =>
    client.connection.close(),
  );
  return launched;
}

async function pushNewRun(run: StoredRun, uiUrl: string | undefined, notices: string[]): Promise<void> {
  const { branch } = run.manifest;
  const tip = run.ref('tip');
  // The plan is committed here, from the user's checkout, as for any run.
  const open = await openLocalServices(run);
  try {
    await recordStart(open, { agent: FLEET_AGENT, uiUrl, rules: pickRunSettings(open.readSettings()) }, notices);
    await (await getJournalSync(run)).publishRun();
  } catch (error) {
    await open.repository.deleteRefs([tip]);
    rmSync(run.path(), { recursive: true });
    throw new UsageError(`${branch} cannot be pushed, so no run was begun. ${messageOf(error)}`);
  } finally {
    open.repository.close();
  }
}
