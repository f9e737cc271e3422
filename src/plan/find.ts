import { existsSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { quote } from 'shell-quote';
import { globSync } from 'tinyglobby';
import { UsageError } from '../lib/errors.js';
import { oneLine } from '../lib/text.js';

const MOST_LISTED = 15;

/** The first of these that exists is the plan, whatever else lies beside it. */
const RALPH_PLACES = ['prd.json', 'ralph/prd.json', 'scripts/ralph/prd.json'];
const PLAN_FILES = [
  '{prd.yaml,prd.yml,TASK.md,IMPLEMENTATION_PLAN.md,fix_plan.md,\\@fix_plan.md}',
  '.ralph/{prd.json,fix_plan.md,\\@fix_plan.md}',
  '.taskmaster/tasks/tasks.json',
  '{openspec/changes,.kiro/specs,specs}/*/tasks.md',
  'docs/{plans,superpowers/plans}/*.md',
];
/** The folder that holds such a file is the plan. */
const TASK_FILES = ['{backlog,.backlog}/tasks/*-[0-9]*.md', 'specs/*.spec.md'];
/** What may be a plan or become one, with the command that takes it. */
const NEAR_MISSES = {
  start: ['{,*/,*/*/}{prd*.json,prd*.json.example,tasks.json}', '{todo,tasks,task,plan}.md'],
  'plan convert': ['{,docs/,tasks/}prd*.md'],
  'plan import': ['.beads/issues.jsonl'],
};
/** Where the plan is in a tool's own folder, such as `.taskmaster`, `backlog` or an OpenSpec change. */
const INSIDE = ['tasks/tasks.json', 'tasks.json', 'tasks.md', 'tasks'];

const glob = (cwd: string, patterns: string[], caseSensitiveMatch = true): string[] =>
  globSync(patterns, {
    cwd,
    caseSensitiveMatch,
    absolute: true,
    expandDirectories: false,
    ignore: ['**/node_modules/**'],
  }).sort();

/** The absolute path of the plan that was named, or else of the nearest one from `cwd` up to the repository's root. */
export function findPlan(cwd: string, given?: string): string {
  if (given !== undefined) return planAt(resolve(cwd, given));
  const folders = foldersUpToRoot(resolve(cwd));
  const command = (verb: string, path: string): string =>
    `ralph-temporal ${verb} ${quote([oneLine(relative(cwd, path) || '.')])}`;
  for (const folder of folders) {
    const [plan, ...others] = plansIn(folder);
    if (plan && !others.length) return plan;
    if (plan)
      throw listing(
        'There are several plans here. Name one:',
        [plan, ...others].map((path) => command('start', path)),
      );
  }
  const near = Object.entries(NEAR_MISSES).flatMap(([verb, patterns]) =>
    [...new Set(folders.flatMap((folder) => glob(folder, patterns, false)))].map((path) => command(verb, path)),
  );
  const problem = `No plan found in ${cwd}${folders.length > 1 ? ' or above it' : ''}.`;
  if (near.length) throw listing(`${problem} One of these may be what you want:`, near);
  throw new UsageError(
    `${problem} Add a prd.json, name another plan, or have one written with \`ralph-temporal start --goal "TEXT"\`.`,
  );
}

function planAt(path: string): string {
  const isFolder = existsSync(path) && statSync(path).isDirectory();
  if (!isFolder || glob(path, ['*.spec.md'], false).length) return path;
  return INSIDE.map((name) => join(path, name)).find((inner) => existsSync(inner)) ?? path;
}

/** Outside a repository, that is the folder alone. */
function foldersUpToRoot(cwd: string): string[] {
  const folders = [cwd];
  for (let folder = cwd; !existsSync(join(folder, '.git')); folders.push((folder = dirname(folder))))
    if (folder === dirname(folder)) return [cwd];
  return folders;
}

function plansIn(folder: string): string[] {
  const ralph = RALPH_PLACES.map((place) => join(folder, place)).find((path) => existsSync(path));
  return ralph
    ? [ralph]
    : [...glob(folder, PLAN_FILES), ...new Set(glob(folder, TASK_FILES).map((path) => dirname(path)))];
}

function listing(lead: string, lines: string[]): UsageError {
  const more = lines.length > MOST_LISTED ? [`and ${lines.length - MOST_LISTED} more`] : [];
  return new UsageError([lead, ...lines.slice(0, MOST_LISTED), ...more].join('\n  '));
}
