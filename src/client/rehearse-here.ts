// A rehearsal for `doctor`, in a run of its own that has no branch and leaves only its logs.
import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { rehearseCommit, type Rehearsal } from '../activities/checks/rehearsal.js';
import { Interrupted } from '../activities/lane-commands.js';
import { openLocalServices } from '../activities/open-services.js';
import type { RunServices } from '../activities/services.js';
import { commitEdits } from '../activities/state/plan-edits.js';
import { homePath, prepareHome } from '../lib/config/home.js';
import { withLock } from '../lib/lock.js';
import { isRefusal } from '../lib/sandbox/refusals.js';
import { digest } from '../lib/text.js';
import type { PlanPaths } from '../run/manifest.js';
import { listGitPaths } from '../run/run-file.js';
import { StoredRun, type StoredSettings } from '../run/store.js';
import { Git } from '../workspace/git/git.js';
import { Repository } from '../workspace/git/repository.js';
import { Checkout } from '../workspace/git/user-checkout.js';
import { removeLanesFolder } from '../workspace/lanes/pool.js';
import { locateInRepo } from './start/plan-files.js';

/** Rehearses the commit that is checked out. Undefined before the first commit. `plan` is an absolute path. */
export async function rehearseHere(
  root: string,
  folder: string,
  plan: string,
  settings: Pick<StoredSettings, 'files' | 'flags'>,
  signal: AbortSignal,
): Promise<Rehearsal | undefined> {
  const head = await new Git(root).try(['rev-parse', '-q', '--verify', 'HEAD']);
  if (!head.ok) return undefined;
  prepareHome();
  const runsDir = homePath('doctor', digest(root, 16));
  return withLock(`${runsDir}.lock`, async () => {
    await rm(runsDir, { recursive: true, force: true });
    const id = `doctor-${randomBytes(3).toString('hex')}`;
    const names = {
      id,
      workflowId: id,
      taskQueue: id,
      name: id,
      repositoryName: basename(root),
      branch: 'ralph/doctor',
    };
    const planPaths = await locatePlanFiles(root, plan);
    const stored = new StoredRun(
      {
        ...names,
        createdAt: Date.now(),
        root,
        folder,
        base: head.stdout,
        planPaths,
        reading: { version: 2 },
        fleet: false,
      },
      runsDir,
    );
    stored.saveSettings(settings);
    const services = await openLocalServices(stored);
    try {
      const rehearsal = await rehearseCommit(services, await commitPlan(services, head.stdout), signal);
      const problem = rehearsal.problem && [rehearsal.problem, ...listRefusals(stored)].join('\n');
      return { ...rehearsal, problem: problem && services.redactor.redact(problem) };
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
      return { baselines: [], problem: services.recorder.state.halt?.message ?? 'It was interrupted.' };
    } finally {
      await removeLanesFolder(stored.lanesPath);
      services.repository.close();
    }
  });
}

async function locatePlanFiles(root: string, plan: string): Promise<PlanPaths> {
  const progress = join(dirname(plan), 'progress.txt');
  const repository = await Repository.open(root);
  const locate = await locateInRepo(repository, [plan, progress]).finally(() => repository.close());
  return { plan: locate(plan), progress: locate(progress), autoCommitted: listGitPaths([locate(plan)]) };
}

/** A run begins by committing the plan as the checkout has it. This commit is on no branch. */
async function commitPlan(services: RunServices, head: string): Promise<string> {
  const { autoCommitted } = services.stored.manifest.planPaths;
  const dirty = autoCommitted.length ? (await new Checkout(services.repository).state(autoCommitted)).dirty : [];
  return dirty.length ? (await commitEdits(services, dirty, head, head)).commit : head;
}

/** A run prints these as they happen, and `doctor` prints only its findings. */
const listRefusals = ({ journal }: StoredRun): string[] =>
  journal.entries
    .flatMap(({ events }) => events)
    .flatMap((event) => (event.type === 'notice' && isRefusal(event.message) ? [event.message] : []));
