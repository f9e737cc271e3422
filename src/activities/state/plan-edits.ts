// The user's edits to the plan and what belongs to it, taken from their checkout into a commit of their own.
import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { privateFolder, readIfThere } from '../../lib/files.js';
import { findSecret } from '../../lib/secrets/redact.js';
import { loadPlan } from '../../plan/load.js';
import { changedRecords } from '../../plan/ticks.js';
import type { Plan } from '../../plan/types.js';
import { filesOnDisk } from '../../workspace/checks/discover.js';
import { holdsCredentials, scannedContent, scannedText } from '../../workspace/lanes/secret-files.js';
import { isWithin } from '../../workspace/path-rules.js';
import type { EditsCommit } from '../backend/backend.js';
import type { Needs } from '../services.js';
import { ifReadable } from './plan-store.js';

type EditsNeeds = Needs<'stored' | 'repository' | 'recorder' | 'redactor' | 'plans'>;

export async function commitEdits(run: EditsNeeds, dirty: string[], head: string, tip: string): Promise<EditsCommit> {
  const { repository } = run;
  const { planPaths, root } = run.stored.manifest;
  const taken = new Map(
    dirty.filter((path) => !isWithheld(run, path)).map((path) => [path, readIfThere(join(root, path))]),
  );
  const merged = new Map<string, Buffer>();

  const editedPaths = [...taken.keys()].filter((path) => isWithin(planPaths.plan, path) && path !== planPaths.progress);
  if (editedPaths.length) {
    const plan = await mergePlan(run, head, tip);
    if (!plan) for (const path of editedPaths) taken.delete(path);
    // Of a folder with ticks in every file, those that the user left alone are right as the tip has them.
    for (const [path, content] of plan?.records ?? [])
      if (content.length && (taken.has(path) || plan?.records.size === 1)) merged.set(path, content);
  }
  const progress = taken.get(planPaths.progress);
  if (progress) merged.set(planPaths.progress, await mergeProgress(run, progress, head, tip));

  const tree = await repository.buildTree(tip, async (git) => {
    await git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], [...taken.keys()].join('\0'));
    for (const [path, content] of merged) {
      const blob = await git.run(['hash-object', '-w', '--stdin', `--path=${path}`], content);
      await git.run(['update-index', '--add', '--cacheinfo', '100644', blob, path]);
    }
  });
  if (tree === (await repository.resolve(`${tip}^{tree}`))) return { commit: tip, taken };
  const verb = (await repository.resolve(`${tip}:${planPaths.plan}`)) ? 'update' : 'add';
  return { commit: await repository.commitTree(tree, tip, `chore: ${verb} the plan`, 'public'), taken };
}

/** The run cannot do without its plan and its prompt. Any other file stays out if it holds a secret. */
function isWithheld(run: EditsNeeds, path: string): boolean {
  const { root, planPaths } = run.stored.manifest;
  const isNeeded = isWithin(planPaths.plan, path) || path === planPaths.progress || path === planPaths.prompt;
  const isSecret =
    holdsCredentials(path, scannedContent(join(root, path))) ||
    (!isNeeded && findSecret(scannedText(join(root, path)), run.redactor.certainValues).length > 0);
  if (isSecret) run.recorder.noticeOnce(`${path} holds a secret, so it is not committed.`);
  return isSecret;
}

/** The user's plan, with the ticks that they had not seen yet. */
async function mergePlan(run: EditsNeeds, head: string, tip: string): Promise<Plan | undefined> {
  const { planPaths, root, reading } = run.stored.manifest;
  const edited = await ifReadable(loadPlan(planPaths.plan, filesOnDisk(root), reading), run.recorder);
  const [seen, landed] = await Promise.all(
    [head, tip].map((commit) => run.plans.readAt(commit).catch(() => undefined)),
  );
  if (!edited || !landed) return edited;

  const doneIn = (plan?: Plan): Set<string> => new Set(plan?.tasks.filter(({ done }) => done).map(({ key }) => key));
  const [wasSeenDone, isDone] = [doneIn(seen), doneIn(landed)];
  const open = edited.tasks.filter(({ key, done }) => !done && isDone.has(key)).map(({ key }) => key);
  const unticked = open.filter((key) => wasSeenDone.has(key));
  const isStale = seen && isSavedOverTicks(run, seen, edited, unticked);
  if (isStale)
    run.recorder.noticeOnce(
      `The plan was saved from a copy without the latest ticks, which are kept: ${unticked.join(', ')}.`,
    );
  return tickAll(edited, isStale ? open : open.filter((key) => !wasSeenDone.has(key)));
}

/**
 * An editor that had the plan open while tasks landed saves it without their ticks. That shows as a save during
 * the run which unticks just the latest tasks, leaves their wording alone, and changes something else.
 */
function isSavedOverTicks(run: EditsNeeds, seen: Plan, edited: Plan, unticked: string[]): boolean {
  const { landings, unpublished, started, ending } = run.recorder.state;
  if (
    !unticked.length ||
    !started ||
    ending ||
    statSync(join(run.stored.manifest.root, edited.path)).mtimeMs < started.at
  )
    return false;
  const latest = landings
    .map(({ task }) => task)
    .filter((task) => !unpublished.includes(task))
    .slice(-unticked.length);
  const wordingIn = (plan: Plan, key: string): string | undefined =>
    plan.tasks.find((task) => task.key === key)?.wording;
  const isAsItLanded = (key: string): boolean =>
    latest.includes(key) && wordingIn(seen, key) === wordingIn(edited, key);
  return unticked.every(isAsItLanded) && changedRecords(seen, tickAll(edited, unticked)).size > 0;
}

const tickAll = (plan: Plan, keys: string[]): Plan => keys.reduce((ticked, key) => ticked.tick(key), plan);

export async function mergeProgress(
  run: Needs<'stored' | 'repository'>,
  edited: Buffer,
  head: string,
  tip: string,
): Promise<Buffer> {
  const { progress } = run.stored.manifest.planPaths;
  const [seen, landed] = await Promise.all([head, tip].map((commit) => run.repository.files(commit).read(progress)));
  if (!landed || seen?.equals(landed)) return edited;
  const folder = privateFolder(run.stored.path('merging'));
  for (const [name, content] of Object.entries({ edited, seen, landed }))
    writeFileSync(join(folder, name), content ?? '');
  await run.repository.git.run([
    'merge-file',
    '--union',
    ...['edited', 'seen', 'landed'].map((name) => join(folder, name)),
  ]);
  const merged = readIfThere(join(folder, 'edited')) ?? edited;
  rmSync(folder, { recursive: true });
  return merged;
}
