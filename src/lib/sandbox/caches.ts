// Where common tools keep their caches.
import { isAbsolute, join } from 'node:path';
import { readIfThere } from '../files.js';
import { folderOf, inHome, isInstalled, pathsIn, within, xdg } from './known-paths.js';
import type { ToolPaths } from './types.js';

/** Variables that move a cache which its tool fills again by itself. */
export const CACHE_VARIABLES = [
  ...['npm_config_cache', 'NPM_CONFIG_CACHE', 'YARN_CACHE_FOLDER', 'YARN_GLOBAL_FOLDER', 'COREPACK_HOME', 'DENO_DIR'],
  ...['PIP_CACHE_DIR', 'UV_CACHE_DIR', 'POETRY_CACHE_DIR', 'PRE_COMMIT_HOME', 'GRADLE_USER_HOME', 'XDG_CACHE_HOME'],
  ...['GOCACHE', 'GOMODCACHE', 'CARGO_TARGET_DIR', 'CCACHE_DIR', 'SCCACHE_DIR', 'NUGET_PACKAGES', 'PUB_CACHE'],
];
const BROWSER_VARIABLES = ['PLAYWRIGHT_BROWSERS_PATH', 'CYPRESS_CACHE_FOLDER', 'PUPPETEER_CACHE_DIR'];

/** Package and build caches. Folders of installed programs, such as `~/.cargo/bin`, are left out on purpose. */
export function listCaches(workspace: string): ToolPaths[] {
  const cargo = folderOf('CARGO_HOME', '.cargo');
  const gradle = folderOf('GRADLE_USER_HOME', '.gradle');
  const runtime = pathsIn('XDG_RUNTIME_DIR');
  // A tool that a wrapper, npx or Corepack starts is not on PATH, and shows by a file of the project.
  const inProject = (name: string): string => join(workspace, name);
  const tool = (signs: string[], state: string[], settings?: string[]): ToolPaths => ({
    state,
    settings,
    isUsed: () => signs.some(isInstalled),
  });
  const isMac = process.platform === 'darwin';
  const moved = pathsIn(...CACHE_VARIABLES, ...BROWSER_VARIABLES);
  return [
    { state: [xdg('CACHE'), ...(isMac ? [inHome('Library/Caches')] : []), ...moved], isUsed: () => true },
    tool(['npm'], [npmCache()]),
    // In `.tools` it keeps the version of itself that a project names.
    tool(['pnpm', inProject('pnpm-lock.yaml')], [pnpmStore(), join(pnpmHome(), '.tools'), xdg('STATE', 'pnpm')]),
    tool(['yarn', inProject('yarn.lock')], [inHome('.yarn/berry')]),
    tool(
      ['cypress', inProject('node_modules/.bin/cypress')],
      [isMac ? inHome('Library/Application Support/Cypress') : xdg('CONFIG', 'Cypress')],
    ),
    tool(['fnm'], [join(runtime[0] ?? xdg('STATE'), 'fnm_multishells')]),
    tool(
      ['just'],
      runtime.map((folder) => join(folder, 'just')),
    ),
    tool(['bun'], [join(folderOf('BUN_INSTALL', '.bun'), 'install/cache')]),
    tool(['uv'], [xdg('DATA', 'uv/python')]),
    tool(['pipenv'], [xdg('DATA', 'virtualenvs')]),
    {
      ...tool(['cargo'], within(cargo, 'registry', 'git')),
      locks: within(cargo, '.package-cache', '.package-cache-mutate'),
    },
    tool(['go'], [join(folderOf('GOPATH', 'go'), 'pkg')]),
    tool(['mvn', inProject('mvnw')], within(inHome('.m2'), 'repository', 'wrapper')),
    tool(['gradle', inProject('gradlew')], [gradle], within(gradle, 'init.d/', 'gradle.properties')),
    tool(['sbt'], [inHome('.ivy2'), inHome('.sbt/boot')]),
    tool(['dotnet'], [inHome('.nuget/packages'), xdg('DATA', 'NuGet')]),
    tool(['bundle'], [inHome('.bundle/cache')]),
    tool(['composer'], [inHome('.composer/cache')]),
    tool(['dart', 'flutter'], [inHome('.pub-cache')], [inHome('.pub-cache/bin/')]),
    tool(['mix'], [inHome('.hex')]),
    tool(['docker'], [join(folderOf('DOCKER_CONFIG', '.docker'), 'buildx')]),
  ];
}

/** A setting's value, from files in the form of `.npmrc` or in YAML. */
const findSetting = (name: string, files: string[]): string | undefined =>
  new RegExp(`^(?:${name})\\s*[=:]\\s*["']?(.+?)["']?\\s*$`, 'm')
    .exec(files.map(readIfThere).join('\n'))?.[1]
    ?.replace(/^(~|\$\{HOME\})/, () => inHome());

export const findPnpmStoreSetting = (files: string[]): string | undefined => findSetting('store-dir|storeDir', files);

function npmCache(): string {
  const setting = findSetting('cache', [inHome('.npmrc')]);
  return setting && isAbsolute(setting) ? setting : inHome('.npm');
}

function pnpmHome(): string {
  const usesLibrary = process.platform === 'darwin' && !process.env.XDG_DATA_HOME;
  return pathsIn('PNPM_HOME')[0] ?? (usesLibrary ? inHome('Library/pnpm') : xdg('DATA', 'pnpm'));
}

export function pnpmStore(): string {
  const setting = findPnpmStoreSetting([inHome('.npmrc'), ...within(xdg('CONFIG', 'pnpm'), 'rc', 'config.yaml')]);
  const chosen = pathsIn('pnpm_config_store_dir', 'npm_config_store_dir')[0] ?? setting;
  return chosen && isAbsolute(chosen) ? chosen : join(pnpmHome(), 'store');
}
