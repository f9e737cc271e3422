import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyEdits, modify, parse } from 'jsonc-parser';
import { decode } from '../../lib/encoding.js';
import { UsageError } from '../../lib/errors.js';
import { isPlainObject } from '../../lib/is-object.js';
import type { Ask } from './answers.js';
import { askForPlan } from './convert.js';
import { assertWritable, saveUnderFreeName } from './new-file.js';

/** The plan in `folder` that was written for this goal. The same command then carries on, and pays for no second plan. */
export function findGoalPlan(folder: string, goal: string): string | undefined {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^prd(-\d+)?\.json$/.test(entry.name))
    .map(({ name }) => join(folder, name))
    .find((path) => {
      const plan: unknown = parse(decode(readFileSync(path)).text);
      return isPlainObject(plan) && plan.goal === goal.trim();
    });
}

/** Writes `prd.json`, with a number if that name is taken, and returns its path. */
export async function writeGoalPlan(folder: string, goal: string, ask: Ask): Promise<string> {
  if (!goal.trim()) throw new UsageError('The goal is empty. Say in a sentence or two what to build.');
  assertWritable(folder);
  const output = join(folder, 'prd.json');
  const text = await askForPlan(goal, output, ask);
  const plan: unknown = parse(text);
  const table = Array.isArray(plan) ? `${JSON.stringify({ userStories: plan }, null, 2)}\n` : text;
  const options = { formattingOptions: { insertSpaces: true, tabSize: 2 }, getInsertionIndex: (): number => 0 };
  return saveUnderFreeName(output, applyEdits(table, modify(table, ['goal'], goal.trim(), options)));
}
