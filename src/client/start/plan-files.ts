// The plan, and the files that belong to it.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Settings } from '../../lib/config/schema.js';
import { PROJECT_SETTINGS } from '../../lib/config/settings.js';
import { UsageError } from '../../lib/errors.js';
import type { Plan } from '../../plan/types.js';
import type { PlanPaths } from '../../run/manifest.js';
import { listGitPaths } from '../../run/run-file.js';
import type { Repository } from '../../workspace/git/repository.js';

const RALPH_FILES = ['prompt.md', 'CLAUDE.md', 'AGENTS.md', 'prd.json.example', 'archive'];

/** `plan.path` is absolute. `tool` is the agent that the prompt is for. */
export async function findPlanPaths(
  repository: Repository,
  cwd: string,
  plan: Plan,
  settings: Settings,
  tool?: string,
): Promise<PlanPaths> {
  const { root } = repository;
  const home = dirname(plan.path);
  const isRalphFolder = home !== root && (basename(home) === 'ralph' || existsSync(join(home, 'ralph.sh')));
  const progress = join(home, 'progress.txt');
  const prompt = settings.prompt
    ? namedPrompt(cwd, settings.prompt)
    : (plan.prompt ?? findTemplate(home, isRalphFolder, tool));
  const others = [
    ...[root, cwd].map((folder) => join(folder, PROJECT_SETTINGS)),
    ...[home, ...[root, cwd].map((folder) => join(folder, 'tasks'))].flatMap(listPrds),
    ...(isRalphFolder ? RALPH_FILES.map((name) => join(home, name)) : []),
    ...['ralph.sh', '.last-branch'].map((name) => join(home, name)),
  ];

  const all = [plan.path, progress, ...(prompt ? [prompt] : []), ...others];
  const locate = await locateInRepo(repository, all);
  return {
    plan: locate(plan.path),
    progress: locate(progress),
    prompt: prompt && locate(prompt),
    autoCommitted: listGitPaths([...new Set(all.map(locate))]),
  };
}

/** Gives each path as `PlanPaths` wants it: relative if git can hold the file, and unchanged if it cannot. */
export async function locateInRepo(repository: Repository, paths: string[]): Promise<(path: string) => string> {
  const inside = (path: string): string | undefined => {
    const place = relative(repository.root, path);
    return place === '..' || place.startsWith('../') ? undefined : place || '.';
  };
  const git = repository.git.with({ env: { GIT_LITERAL_PATHSPECS: '0' } });
  const asked = paths.flatMap((path) => inside(path) ?? []).map((path) => `./${path}`);
  const ignored = new Set((await git.try(['check-ignore', '-z', '--stdin'], asked.join('\0'))).stdout.split('\0'));
  return (path) => (ignored.has(`./${inside(path)}`) ? path : (inside(path) ?? path));
}

function namedPrompt(cwd: string, name: string): string {
  if (existsSync(resolve(cwd, name))) return realpathSync(resolve(cwd, name));
  throw new UsageError(`The prompt file ${name} does not exist.`);
}

/** As ralph.sh chooses. A CLAUDE.md anywhere else holds the project's own notes, and is no template. */
function findTemplate(home: string, isRalphFolder: boolean, tool?: string): string | undefined {
  const names = isRalphFolder ? ['prompt.md', 'CLAUDE.md'] : existsSync(join(home, 'ralph.sh')) ? ['prompt.md'] : [];
  return (tool === 'claude' ? names.reverse() : names).map((name) => join(home, name)).find((path) => existsSync(path));
}

const listPrds = (folder: string): string[] =>
  (existsSync(join(folder, '/')) ? readdirSync(folder) : [])
    .filter((name) => /^prd([-_.].*)?\.md$/i.test(name))
    .map((name) => join(folder, name));
