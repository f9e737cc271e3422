import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { orderQuestion, readOrderAnswer } from '../../agents/order-question.js';
import { UsageError } from '../../lib/errors.js';
import { diskFiles, loadPlan } from '../../plan/load.js';
import { outline } from '../../plan/order.js';
import type { Plan, Records, Task } from '../../plan/types.js';
import type { Ask } from './answers.js';
import { assertWritable } from './new-file.js';

/** A task, and the tasks that it was found to need. */
export type Ordered = [task: Task, needed: Task[]];

/** Asks about the open tasks that have no dependencies, and writes the answer. Those that the plan names stay as they are. */
export async function orderPlan(path: string, ask: Ask): Promise<Ordered[]> {
  const plan = await loadPlan(path);
  if (!plan.withDependencies)
    throw new UsageError(
      `${path} is a checklist, whose boxes have no place for dependencies. Mark neighbours that may run together with [P], or make a prd.json of it with \`ralph-temporal plan convert\`.`,
    );
  const { order } = outline(plan);
  const asked = order.filter(isUndecided(plan));
  if (!asked.some((task) => task !== order[0])) return [];
  assertWritable(dirname((asked[0] as Task).file));

  const read = (answer: string): Map<string, string[]> | undefined => readOrderAnswer(answer, order, asked);
  const needs = read(await ask(orderQuestion(order, plan.context, asked), (text) => Boolean(read(text))));
  if (!needs) throw new Error('The agent gave no usable order, so nothing was written. Try again, or another --model.');
  // The user, or a run, may have changed the plan while the agent was thinking.
  const now = await loadPlan(path);
  const wordingOf = ({ tasks }: Plan): string => tasks.map(({ key, wording }) => key + wording).join();
  if (wordingOf(now) !== wordingOf(plan) || !now.withDependencies)
    throw new Error(`${path} changed meanwhile, so nothing was written. Run the command again.`);

  const records = now.withDependencies(needs);
  await assertReadsBack(path, records, needs);
  for (const [file, content] of records) await writeFileAtomic(file, content);
  const byKey = new Map(plan.tasks.map((task) => [task.key, task]));
  return asked.map((task) => [task, (needs.get(task.key) ?? []).flatMap((key) => byKey.get(key) ?? [])]);
}

/** Under a heading, `Depends on: none` is a decision. In a list of tasks, `[]` is what most tools write unasked. */
const isUndecided =
  (plan: Plan) =>
  (task: Task): boolean =>
    plan.format === 'markdown' ? !plan.declaresOrder || Boolean(task.isOrderImplied) : !task.dependsOn.length;

async function assertReadsBack(path: string, records: Records, needs: Map<string, string[]>): Promise<void> {
  const { tasks } = await loadPlan(path, {
    ...diskFiles,
    read: async (file) => records.get(file) ?? diskFiles.read(file),
  });
  const misread = tasks.find(({ key, dependsOn }) => needs.get(key)?.some((needed) => !dependsOn.includes(needed)));
  if (misread)
    throw new UsageError(
      `${misread.file}:${misread.line}: the tasks that this one needs cannot be named, so nothing was written. Give each task an id of its own.`,
    );
}
