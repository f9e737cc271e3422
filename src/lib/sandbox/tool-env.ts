// What common tools must be told in order to work inside a sandbox.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { findPnpmStoreSetting, pnpmStore } from './caches.js';
import { isInstalled, within } from './known-paths.js';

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
  if (findPnpmStoreSetting(within(workspace, '.npmrc', 'pnpm-workspace.yaml'))) return {};
  const isLocked = existsSync(join(workspace, 'pnpm-lock.yaml'));
  if (!isLocked && !isInstalled('pnpm')) return {};
  const store = pnpmStore();
  // Up to version 10 it reads only npm's variable, about which npm itself warns.
  const usesPnpm =
    isLocked || globSync('{*,*/*}/pnpm-lock.yaml', { cwd: workspace, ignore: '**/node_modules' }).length > 0;
  return { pnpm_config_store_dir: store, ...(usesPnpm && { npm_config_store_dir: store }) };
}
