// A run's report outlives `clean`.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { homePath } from '../lib/config/home.js';
import { privateFolder } from '../lib/files.js';
import { isRunId, StoredRun } from '../run/store.js';
import { reportOf } from './inspect.js';

const NOTE =
  'This run has been cleaned. Its logs and refs are gone, so the commands below that need them no longer work.';

const toPath = (id: string): string => homePath('reports', `${id}.html`);

/** Undefined unless the run is gone. A fleet's run can come back from its remote. */
export const findKeptReport = (id: string): string | undefined =>
  isRunId(id) && existsSync(toPath(id)) && !StoredRun.find(id) ? toPath(id) : undefined;

export async function keepReport(run: StoredRun): Promise<void> {
  const path = toPath(run.id);
  privateFolder(dirname(path));
  await writeFileAtomic(path, await reportOf(run, 'html', NOTE));
}
