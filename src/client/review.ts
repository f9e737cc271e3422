import { StoredRun } from '../run/store.js';
import { listingOf, type RunListing } from '../views/runs.js';
import { refreshRun, runsAt } from './find.js';

/** Newest first: the runs of the repository that holds `cwd`, or else of every repository. */
export const listRuns = (cwd?: string): RunListing[] =>
  (cwd === undefined ? StoredRun.all() : runsAt(cwd)).map(listingOf);

/** A run's report, as one self-contained page or as Markdown. */
export async function reportOf(run: StoredRun, format: 'html' | 'markdown'): Promise<string> {
  await refreshRun(run);
  const report = await (await import('../views/report/report.js')).gatherReport(run);
  return format === 'html'
    ? (await import('../views/report/page.js')).reportPage(report)
    : (await import('../views/report/markdown.js')).markdownReport(report);
}
