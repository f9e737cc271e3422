import type { StoredRun } from '../run/store.js';
import { UsageError } from '../support/errors.js';
import { listingOf, type RunListing } from '../views/runs.js';
import { allRuns, refreshRun, allRunsAt } from './find.js';

/** Newest first: the runs of the repository that holds `cwd`, or else of every repository. */
export async function listRuns(cwd?: string): Promise<RunListing[]> {
  const runs = cwd === undefined ? allRuns() : await allRunsAt(cwd);
  // A fleet run that was only just heard of has no journal yet.
  for (const run of runs)
    if (run.manifest.fleet && !run.journal.ledger.ending) await refreshRun(run).catch(() => undefined);
  return runs.map(listingOf);
}

/** A run's report, as one self-contained page or as Markdown. */
export async function reportOf(run: StoredRun, format: 'html' | 'markdown'): Promise<string> {
  await refreshRun(run);
  const { secretValues } = await import('../process/secrets.js');
  const { envFiles } = await import('../project/paths.js');
  const secrets = secretValues(process.env, envFiles(run.manifest.root, run.manifest.folder));
  const report = await (await import('../views/report/report.js')).gatherReport(run, secrets);
  return format === 'html'
    ? (await import('../views/report/page.js')).reportPage(report)
    : (await import('../views/report/markdown.js')).markdownReport(report);
}

/** The run's page in Temporal's Web UI. Starts the local server if it is down. */
export async function webUiOf(run: StoredRun): Promise<string> {
  const { findTemporal, workflowUrl } = await import('../server/connect.js');
  const { workflowId } = run.manifest;
  const url = workflowUrl(await findTemporal(run.readSettings().settings, { start: true }), workflowId);
  if (url) return url;
  throw new UsageError(
    `The address of this cluster's Web UI is not known. Set temporal_ui, or look there for ${workflowId}.`,
  );
}
