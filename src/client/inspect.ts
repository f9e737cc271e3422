import { UsageError } from '../lib/errors.js';
import { readFinalProgress, toListing, type RunListing } from '../reporting/runs.js';
import { statusOf } from '../reporting/status.js';
import type { StoredRun } from '../run/store.js';
import { loadBackend } from './backend/load.js';
import { allRuns, findAllRuns, refreshRun } from './find.js';

/** Newest first: the runs of the repository that holds `cwd`, or else of every repository. */
export async function listRuns(cwd?: string): Promise<RunListing[]> {
  const runs = cwd === undefined ? allRuns() : await findAllRuns(cwd);
  const listings = [];
  for (const run of runs) {
    const final = readFinalProgress(run);
    // A fleet run that was only just heard of has no journal yet.
    if (!final && !run.journal.state.ending) await refreshRun(run).catch(() => undefined);
    listings.push(toListing(run, final ?? statusOf(run)));
  }
  return listings;
}

/** How many workers poll for the run. Undefined for a run on one machine, or when the cluster cannot be asked. */
export const fleetWorkers = async (run: StoredRun): Promise<number | undefined> =>
  (await loadBackend(run.manifest)).countWorkers(run);

/** Brings this clone's branch up to what other machines landed, if git allows. Otherwise says why, and what to do. */
export const catchUpWithFleet = async (run: StoredRun): Promise<string | undefined> =>
  (await loadBackend(run.manifest)).catchUp(run);

/** A run's report, as one self-contained page or as Markdown. A page shows `note` at its top. */
export async function reportOf(run: StoredRun, format: 'html' | 'markdown', note?: string): Promise<string> {
  await refreshRun(run);
  const { Redactor } = await import('../lib/secrets/redactor.js');
  const { envFiles } = await import('../workspace/path-rules.js');
  const { certainValues: secrets } = new Redactor(process.env, envFiles(run.manifest.root, run.manifest.folder));
  const report = await (await import('../reporting/report/report.js')).gatherReport(run, secrets);
  return format === 'html'
    ? (await import('../reporting/report/page.js')).reportPage(report, note)
    : (await import('../reporting/report/markdown.js')).markdownReport(report);
}

/** The run's page in Temporal's Web UI. Starts the local server if it is down. */
export async function webUiOf(run: StoredRun): Promise<string> {
  const { findTemporal, workflowUrl } = await import('../temporal/connect.js');
  const { workflowId } = run.manifest;
  const url = workflowUrl(await findTemporal(run.readSettings().settings, { start: true }), workflowId);
  if (url) return url;
  throw new UsageError(
    `The address of this cluster's Web UI is not known. Set temporal_ui, or look there for ${workflowId}.`,
  );
}
