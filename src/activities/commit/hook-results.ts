// What the loop takes from a commit that hooks have had their hands on.
import { findSecret } from '../../lib/secrets/redact.js';
import type { Plan } from '../../plan/types.js';
import type { Repository } from '../../workspace/git/repository.js';
import type { Lane } from '../../workspace/lanes/lane.js';
import { holdsCredentials } from '../../workspace/lanes/secret-files.js';
import type { HookNeeds } from './hooks.js';
import { protectedPaths } from './protected-paths.js';

/** A hook may format any file, the plan too. It may not tick, nor bring in what the snapshot kept out. */
export async function findViolation(
  run: HookNeeds,
  lane: Lane,
  commit: string,
  { files, ticked }: { files: string; ticked?: Plan },
): Promise<string | undefined> {
  const { repository } = run;
  if (ticked && !(await run.plans.hasTicks(commit, ticked))) return "the plan's ticks";

  const isProtected = protectedPaths(run.readSettings().protect, run.stored.manifest.folder);
  const secretsIn = async (tree: string, path: string): Promise<number> =>
    findSecret(String(await repository.files(tree).read(path)), run.redactor.certainValues).length;
  for (const path of await repository.changedPaths(files, commit)) {
    const isNew = !(await repository.resolve(`${files}:${path}`));
    const content = (await repository.files(commit).read(path)) ?? Buffer.of();
    if (isProtected(path)) return `${path}, which is protected`;
    if (isNew && lane.isNeverCommitted(path)) return `${path}, which only serves the lane and is never committed`;
    if ((isNew && holdsCredentials(path, content)) || (await secretsIn(commit, path)) > (await secretsIn(files, path)))
      return `${path}, which now holds a secret`;
  }
  return undefined;
}

/** The commit's message, with the trailers at its end even if a hook dropped them or wrote below them. */
export async function readMessageWithTrailers(
  { git }: Repository,
  commit: string,
  trailers: string[],
): Promise<string> {
  const object = await git.run(['cat-file', 'commit', commit]);
  const message = object.slice(object.indexOf('\n\n') + 2);
  const flags = ['--no-divider', '--if-exists=addIfDifferent', '--if-missing=add'];
  return git.run(['interpret-trailers', ...flags, ...trailers.map((each) => `--trailer=${each}`)], `${message}\n`);
}
