import type { Task } from '../../plan/types.js';
import { resolveChecks } from '../../workspace/checks/resolve.js';
import type { Check } from '../../workspace/checks/types.js';
import type { Needs } from '../services.js';

export type ListNeeds = Needs<'stored' | 'repository' | 'readSettings' | 'redactor'>;

/** The checks in force at a commit, with the tasks' own. Their names have secrets hidden, since records hold them. */
export async function listChecks(run: ListNeeds, commit: string, ...tasks: (Task | undefined)[]): Promise<Check[]> {
  const { checks: named, plan_checks: trustsPlan } = run.readSettings();
  const extra = trustsPlan ? [...new Set(tasks.flatMap((task) => task?.commands ?? []))] : [];
  const checks = await resolveChecks(run.repository.files(commit), run.stored.manifest.folder, named, extra);
  return checks.map((check) => ({
    ...check,
    name: run.redactor.redact(check.name),
    partOf: check.partOf && run.redactor.redact(check.partOf),
  }));
}
