// Moves a finished plan and its progress to `archive/DATE-NAME/`, where ralph.sh keeps them.
import { posix } from 'node:path';
import { slug } from '../../lib/text.js';
import { isPlanFile } from '../../plan/formats/file-names.js';
import { loadPlan } from '../../plan/load.js';
import type { Plan } from '../../plan/types.js';
import type { Merge } from '../../run/event-parts.js';
import { listGitPaths } from '../../run/run-file.js';
import { editTree, listTreeFiles, type TreeEntry } from '../../workspace/git/trees.js';
import type { Needs } from '../services.js';

type ArchiveNeeds = Needs<'stored' | 'repository'>;

/** Plans that another tool keeps, or that are more than a plan. */
const LASTING_PATH = /(^|\/)(\.taskmaster\/|\.kiro\/|openspec\/|specs\/[^/]+\/tasks\.md$|readme[^/]*$)/i;

export const staysInPlace = ({ format, path, reading }: Plan): boolean =>
  format === 'backlog' || reading.tag !== undefined || LASTING_PATH.test(path);

/** A folder that `files` do not have. */
export async function nameArchive({ stored, repository }: ArchiveNeeds, files: string): Promise<string> {
  const { planPaths, branch } = stored.manifest;
  const name = `${new Date().toLocaleDateString('sv')}-${slug(branch.replace(/^ralph\//, ''))}`;
  const folder = posix.join(posix.dirname(planPaths.plan), 'archive', name);
  return (await repository.resolve(`${files}:${folder}`)) ? `${folder}-${stored.id.slice(-6)}` : folder;
}

export async function archivePlan(run: ArchiveNeeds, files: string, merge: Merge, folder: string): Promise<string> {
  const { repository } = run;
  const { planPaths, reading } = run.stored.manifest;
  const plan = await loadPlan(planPaths.plan, repository.files(files), reading);
  const planFiles = staysInPlace(plan) ? [] : await listPlanFiles(run, files, plan);
  const moved = [...planFiles, ...(await listTreeFiles(repository, files, listGitPaths([planPaths.progress])))];
  const home = posix.dirname(plan.path);
  const archived = moved.map((entry) => ({ ...entry, path: posix.join(folder, posix.relative(home, entry.path)) }));
  const next = planFiles.length ? await listNextPlan(run, plan, merge.commit) : [];
  return editTree(repository, files, { remove: moved, add: [...archived, ...next] });
}

export async function listPlanFiles({ repository }: ArchiveNeeds, files: string, plan: Plan): Promise<TreeEntry[]> {
  return (await listTreeFiles(repository, files, [plan.path])).filter(({ path }) => isPlanFile(plan, path));
}

/** The files in which the base branch has gained open tasks that the run's plan lacks, or a plan that cannot be read yet. */
export async function listNextPlan(run: ArchiveNeeds, plan: Plan, head: string): Promise<TreeEntry[]> {
  const { repository, stored } = run;
  const fork = await repository.git.run(['merge-base', stored.manifest.base, head]);
  const changed = new Set(await repository.changedPaths(fork, head));
  const written = (await listPlanFiles(run, head, plan)).filter(({ path }) => changed.has(path));
  if (!written.length) return [];
  const [first, theirs] = await Promise.all(
    [fork, head].map((commit) => loadPlan(plan.path, repository.files(commit), plan.reading).catch(() => undefined)),
  );
  if (!theirs) return written;
  const known = new Set([...plan.tasks, ...(first?.tasks ?? [])].map(({ title }) => title));
  const files = new Set(theirs.tasks.flatMap(({ title, done, file }) => (done || known.has(title) ? [] : file)));
  return written.filter(({ path }) => files.has(path));
}
