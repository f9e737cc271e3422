// What common tools must be told in order to work inside a sandbox.
import { globSync } from 'tinyglobby';
import { findPnpmStoreSetting, isInstalled, pnpmStore, within } from './known-paths.js';

export const toolEnv = (workspace: string): Record<string, string> => ({
  ...unsignedCommits(),
  ...fixedPnpmStore(workspace),
});

/** The keys are hidden. An agent's own commits never land, and those of a project's tests need no signature. */
function unsignedCommits(): Record<string, string> {
  const settings = ["'commit.gpgsign=false'", "'tag.gpgsign=false'"];
  return { GIT_CONFIG_PARAMETERS: [process.env.GIT_CONFIG_PARAMETERS, ...settings].filter(Boolean).join(' ') };
}

/** No hard link leads from a lane to pnpm's store, so pnpm would start a new one in the lane and refuse what it has. */
function fixedPnpmStore(workspace: string): Record<string, string> {
  if (!isInstalled('pnpm') || findPnpmStoreSetting(within(workspace, '.npmrc', 'pnpm-workspace.yaml'))) return {};
  const store = pnpmStore();
  // Up to version 10 it reads only npm's variable, about which npm itself warns.
  const lockfiles = globSync('{,*/,*/*/}pnpm-lock.yaml', { cwd: workspace, ignore: '**/node_modules' });
  return { pnpm_config_store_dir: store, ...(lockfiles.length > 0 && { npm_config_store_dir: store }) };
}
