// Without a sandbox nothing keeps an agent out of the user's checkout, and its edits there look like the user's own.
import { lstatSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { privateFolder, readIfThere, readRecord, writeRecord } from '../../lib/files.js';
import { listSome } from '../../lib/lists.js';
import { oneLine, shortCommit } from '../../lib/text.js';
import { diskFiles, loadPlan } from '../../plan/load.js';
import type { Plan, PlanFiles } from '../../plan/types.js';
import { getRunFile } from '../../run/run-file.js';
import { getRecord, listRunningAgents } from '../../run/run-state.js';
import { Checkout } from '../../workspace/git/user-checkout.js';
import type { Needs } from '../services.js';

type WatchNeeds = Needs<'stored' | 'recorder' | 'repository' | 'plans' | 'backend'>;

/** The checkout as it was when an agent began. */
interface CheckoutRecord {
  head?: string;
  /** The size and time of each uncommitted file. */
  dirty: Record<string, string>;
  open: string[];
  /** The files that hold the plan's ticks, in base64. */
  records: Record<string, string>;
}

const recordPath = ({ stored }: WatchNeeds, key: string, job = ''): string => stored.jobPath(key, job, 'checkout.json');

/** Call before an agent starts without a sandbox. */
export async function rememberCheckout(run: WatchNeeds, key: string, job: string): Promise<void> {
  if (!run.backend.hasCheckout) return;
  const { head, dirty, plan } = await readCheckout(run);
  // A plan that is half saved, or on another branch, is no measure of what is done.
  const { tasks, records } = plan ?? (await readPlanAtTip(run));
  writeRecord(recordPath(run, key, job), {
    head,
    dirty,
    open: tasks.filter(({ done }) => !done).map((task) => task.key),
    records: Object.fromEntries([...records].map(([path, content]) => [path, content.toString('base64')])),
  } satisfies CheckoutRecord);
}

/** Reports what has changed since the running agents began, and takes back new ticks. The caller holds the tip's lock. */
export async function inspectCheckout(run: WatchNeeds): Promise<void> {
  const { recorder } = run;
  for (const { task } of listRunningAgents(recorder.state)) {
    const before = readRecord<CheckoutRecord>(recordPath(run, task, getRecord(recorder.state, task).job));
    if (!before) continue;
    const { head, dirty, plan } = await readCheckout(run);
    const changes = Object.keys(dirty).filter((path) => dirty[path] !== before.dirty[path]);
    if (head && head !== before.head && !recorder.state.commits.has(head))
      changes.push(`HEAD (now ${shortCommit(head)})`);
    if (changes.length)
      recorder.noticeOnce(
        `Your checkout changed while an agent worked without a sandbox: ${oneLine(listSome(changes))}.`,
      );
    if (plan) await takeBackTicks(run, before, plan);
  }
}

async function readCheckout(run: WatchNeeds): Promise<Pick<CheckoutRecord, 'head' | 'dirty'> & { plan?: Plan }> {
  const { root, branch, planPaths } = run.stored.manifest;
  const state = await new Checkout(run.repository).state();
  const stamps = state.dirty.map((path) => {
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    return [path, `${stats?.size} ${stats?.mtimeMs}`] as const;
  });
  const hasOurPlan = state.branch === branch || !getRunFile(planPaths.plan).pathInGit;
  const plan = hasOurPlan ? await readPlanOnDisk(run).catch(() => undefined) : undefined;
  return { head: state.head, dirty: Object.fromEntries(stamps), plan };
}

const readPlanAtTip = ({ plans, recorder, stored }: WatchNeeds): Promise<Plan> =>
  plans.readAt(recorder.state.tip ?? stored.manifest.base);

/** With `records`, as it would be if those files were put in its place. */
async function readPlanOnDisk(run: WatchNeeds, records: CheckoutRecord['records'] = {}): Promise<Plan> {
  const { root } = run.stored.manifest;
  const { path, reading } = await readPlanAtTip(run);
  const files: PlanFiles = {
    read: async (file) => {
      const saved = records[file];
      return saved === undefined ? diskFiles.read(resolve(root, file)) : Buffer.from(saved, 'base64');
    },
    list: (folder) => diskFiles.list(resolve(root, folder)),
  };
  return loadPlan(path, files, reading);
}

/** The next sync reads the restored plan as an edit, which also undoes a tick that the agent committed. */
async function takeBackTicks(run: WatchNeeds, before: CheckoutRecord, plan: Plan): Promise<void> {
  const { recorder, stored } = run;
  const ticked = plan.tasks.filter(({ key, done }) => done && before.open.includes(key));
  const hasLanded = (key: string): boolean => getRecord(recorder.state, key).state.kind === 'landed';
  const stray = ticked.filter(({ key }) => !hasLanded(key));
  if (!stray.length) return;

  const landed = ticked.map(({ key }) => key).filter(hasLanded);
  const restored = landed.reduce((each, key) => each.tick(key), await readPlanOnDisk(run, before.records));
  const kept = privateFolder(stored.path('kept', `plan-${Date.now()}`));
  for (const [path, content] of restored.records) {
    const file = resolve(stored.manifest.root, path);
    const current = readIfThere(file);
    if (current?.equals(content)) continue;
    if (current) await writeFileAtomic(join(kept, basename(path)), current);
    if (content.length) await writeFileAtomic(file, content);
    else rmSync(file, { force: true });
  }
  const ids = oneLine(listSome(stray.map(({ id }) => id)));
  recorder.record({
    type: 'notice',
    message: `The plan gained ticks for ${ids} while an agent worked without a sandbox, so they do not count. The plan is put back, and the edited copy is in ${kept}.`,
  });
}
