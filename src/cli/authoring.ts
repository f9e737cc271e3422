// What the commands that write plans share.
import { relative } from 'node:path';
import { quote } from 'shell-quote';
import type { Ask } from '../client/authoring/answers.js';
import { createAuthor } from '../client/authoring/author.js';
import { findGoalPlan, writeGoalPlan } from '../client/authoring/goal.js';
import type { RawSettings } from '../lib/config/schema.js';
import { loadSettingsAt } from '../lib/config/settings.js';
import { requireRepositoryRoot } from '../lib/repository-root.js';
import { checkPlan, describeCheck } from '../plan/describe.js';
import { confirm } from './prompts/confirm.js';
import { canAsk } from './prompts/questions.js';
import { safe } from './render/output.js';

/** The agent is looked for at the first question, so that a bad input is named first. */
export function createAuthorLazily(flags: RawSettings, tell: (line: string) => void = console.error): Ask {
  const cwd = process.cwd();
  const settings = loadSettingsAt(cwd, flags);
  let ask: Ask | undefined;
  return (...question) => (ask ??= createAuthor(settings, cwd, tell))(...question);
}

export function describeNextCommand(path: string, command: string): string {
  const file = relative('.', path);
  return `Wrote ${file}. Read it, then run: ralph-temporal ${command} ${quote([file])}`;
}

/** The plan to run for a goal, or undefined if the user turns it down. Stdout is left to the run. */
export async function planForGoal(
  goal: string,
  flags: RawSettings,
  tell: (line: string) => void,
): Promise<string | undefined> {
  const cwd = process.cwd();
  requireRepositoryRoot(cwd);
  const earlier = findGoalPlan(cwd, goal);
  if (earlier) {
    console.error(`${relative(cwd, earlier)} was written for this goal, so it is run. For a new plan, delete it.`);
    return earlier;
  }
  const path = await writeGoalPlan(cwd, goal, createAuthorLazily(flags, tell));
  console.error(`${safe(describeCheck(await checkPlan(cwd, path)))}\n`);

  if (!canAsk()) console.error(`Wrote ${relative(cwd, path)}.`);
  if (!canAsk() || (await confirm(`Wrote ${relative(cwd, path)}. Run it?`))) return path;
  console.error(`To run it later: ralph-temporal start ${quote([relative(cwd, path)])}`);
  return undefined;
}
