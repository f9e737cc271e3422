import { existsSync } from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';
import { digest } from '../../../lib/text.js';
import { INHERITED_LOCATION } from '../../git/git.js';
import { isWithin, listingEachOnce } from '../../path-rules.js';
import type { LanePaths } from './paths.js';
import { listVirtualenvs } from './virtualenv.js';

// Left by `npm run` or `npx`, about the project that they ran in. The user's own npm settings stay.
const NPM_LIFECYCLE =
  /^(npm_(package_|lifecycle_).*|npm_(command|execpath|node_execpath)|npm_config_(local_prefix|workspaces?|call|package)|INIT_CWD|PNPM_SCRIPT_SRC_DIR|PROJECT_CWD)$/;
const SEARCH_PATHS = ['PATH', 'PYTHONPATH', 'NODE_PATH'];

function inLane({ checkout, lane }: LanePaths, entry: string): string {
  if (!checkout || !isWithin(checkout, entry) || isWithin(lane, entry)) return entry;
  const path = relative(checkout, entry);
  const counterpart = join(lane, path);
  // Set-up may be about to make it.
  return existsSync(counterpart) || /^(.*\/)?node_modules(\/|$)/.test(path) ? counterpart : entry;
}

/** The user's environment, changed so that what runs in the lane finds the lane's code and not the checkout's. */
export function laneEnv(
  paths: LanePaths,
  env: NodeJS.ProcessEnv,
  cwd = join(paths.lane, paths.folder),
): NodeJS.ProcessEnv {
  const result = Object.fromEntries(
    Object.entries(env).filter(([name]) => !INHERITED_LOCATION.test(name) && !NPM_LIFECYCLE.test(name)),
  );
  for (const name of SEARCH_PATHS) {
    const entries = result[name]?.split(delimiter);
    if (entries) result[name] = entries.map((entry) => inLane(paths, entry)).join(delimiter);
  }
  // Python trusts its cache for a file of the same size and second, and a lane changes commits faster than that.
  result.PYTHONDONTWRITEBYTECODE = '1';
  // Compose names a project after its folder, so `exec` in a lane would enter the checkout's containers.
  result.COMPOSE_PROJECT_NAME = `ralph-${digest(paths.lane, 12)}`;
  // uv links packages to its cache and never checks them again, so an edit in one lane would reach every later install.
  result.UV_LINK_MODE = process.platform === 'darwin' ? 'clone' : 'copy';
  // Of several projects, a command belongs to the innermost one around it.
  const closeness = (path: string): number => (isWithin(dirname(path), cwd) ? dirname(path).length : 0);
  const virtualenvs = listingEachOnce(() => listVirtualenvs(paths, env))
    .map(({ path }) => path)
    .sort((a, b) => closeness(b) - closeness(a));
  if (!virtualenvs.length) return result;
  const path = [...virtualenvs.map((each) => join(each, 'bin')), ...(result.PATH ? [result.PATH] : [])];
  return { ...result, VIRTUAL_ENV: virtualenvs[0], PATH: path.join(delimiter) };
}
