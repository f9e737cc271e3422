// Where common tools keep their caches and their credentials.
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { readIfThere } from '../files.js';
import type { ToolPaths } from './types.js';

const XDG_DEFAULTS = { CONFIG: '.config', DATA: '.local/share', STATE: '.local/state', CACHE: '.cache' };

/** Variables that move a cache somewhere else. */
const CACHE_VARIABLES = [
  ...['npm_config_cache', 'NPM_CONFIG_CACHE', 'YARN_CACHE_FOLDER', 'YARN_GLOBAL_FOLDER', 'COREPACK_HOME', 'DENO_DIR'],
  ...['PIP_CACHE_DIR', 'UV_CACHE_DIR', 'POETRY_CACHE_DIR', 'PRE_COMMIT_HOME', 'PLAYWRIGHT_BROWSERS_PATH'],
  ...['GOCACHE', 'GOMODCACHE', 'CARGO_TARGET_DIR', 'CCACHE_DIR', 'SCCACHE_DIR', 'NUGET_PACKAGES', 'PUB_CACHE'],
];

export const inHome = (...path: string[]): string => join(process.env.HOME || homedir(), ...path);

/** The paths that these variables hold, where they are set. */
export const pathsIn = (...variables: string[]): string[] =>
  variables.flatMap((name) => process.env[name]?.split(delimiter) ?? []).filter((path) => isAbsolute(path));

export const folderOf = (variable: string, fallback: string): string => pathsIn(variable)[0] ?? inHome(fallback);

export const xdg = (kind: keyof typeof XDG_DEFAULTS, ...path: string[]): string =>
  join(folderOf(`XDG_${kind}_HOME`, XDG_DEFAULTS[kind]), ...path);

export const within = (folder: string, ...names: string[]): string[] => names.map((name) => join(folder, name));

/** This is asked of many programs for every process, and `which` is slow to say no. */
export const isInstalled = (program: string): boolean =>
  pathsIn('PATH').some((folder) => existsSync(resolve(folder, program)));

/** Package and build caches. Folders of installed programs, such as `~/.cargo/bin`, are left out on purpose. */
export function listCaches(workspace: string): ToolPaths[] {
  const cargo = folderOf('CARGO_HOME', '.cargo');
  const gradle = folderOf('GRADLE_USER_HOME', '.gradle');
  const tool = (programs: string[], state: string[], settings?: string[]): ToolPaths => ({
    state,
    settings,
    isUsed: () => programs.some(isInstalled),
  });
  const isMac = process.platform === 'darwin';
  return [
    {
      state: [xdg('CACHE'), ...(isMac ? [inHome('Library/Caches')] : []), ...pathsIn(...CACHE_VARIABLES)],
      isUsed: () => true,
    },
    tool(['npm'], [inHome('.npm')]),
    tool(['pnpm'], [pnpmStore(), xdg('STATE', 'pnpm')]),
    tool(['yarn'], [inHome('.yarn/berry')]),
    tool(['bun'], [join(folderOf('BUN_INSTALL', '.bun'), 'install/cache')]),
    tool(['uv'], [xdg('DATA', 'uv/python')]),
    tool(['pipenv'], [xdg('DATA', 'virtualenvs')]),
    {
      ...tool(['cargo'], within(cargo, 'registry', 'git')),
      locks: within(cargo, '.package-cache', '.package-cache-mutate'),
    },
    tool(['go'], [join(folderOf('GOPATH', 'go'), 'pkg')]),
    tool(['mvn', join(workspace, 'mvnw')], within(inHome('.m2'), 'repository', 'wrapper')),
    tool(['gradle', join(workspace, 'gradlew')], [gradle], within(gradle, 'init.d/', 'gradle.properties')),
    tool(['sbt'], [inHome('.ivy2'), inHome('.sbt/boot')]),
    tool(['dotnet'], [inHome('.nuget/packages'), xdg('DATA', 'NuGet')]),
    tool(['bundle'], [inHome('.bundle/cache')]),
    tool(['composer'], [inHome('.composer/cache')]),
    tool(['dart', 'flutter'], [inHome('.pub-cache')], [inHome('.pub-cache/bin/')]),
    tool(['mix'], [inHome('.hex')]),
    tool(['docker'], [join(folderOf('DOCKER_CONFIG', '.docker'), 'buildx')]),
  ];
}

export const findPnpmStoreSetting = (files: string[]): string | undefined =>
  /^(?:store-dir\s*=|storeDir:)\s*["']?(.+?)["']?\s*$/m.exec(files.map(readIfThere).join('\n'))?.[1];

export function pnpmStore(): string {
  const setting = findPnpmStoreSetting([inHome('.npmrc'), ...within(xdg('CONFIG', 'pnpm'), 'rc', 'config.yaml')]);
  const chosen = pathsIn('pnpm_config_store_dir', 'npm_config_store_dir')[0] ?? setting?.replace(/^~/, () => inHome());
  if (chosen && isAbsolute(chosen)) return chosen;
  const usesLibrary = process.platform === 'darwin' && !process.env.XDG_DATA_HOME;
  return join(pathsIn('PNPM_HOME')[0] ?? (usesLibrary ? inHome('Library/pnpm') : xdg('DATA', 'pnpm')), 'store');
}

/** Devices that tests use for graphics, computing and virtual machines. */
export const listAccelerators = (): string[] =>
  within('/dev', ...readdirSync('/dev').filter((name) => /^(dri|kfd|kvm|dxg|nvidia.*)$/.test(name)));

export const cloudCredentials = (): Record<'aws' | 'google' | 'azure', string[]> => ({
  aws: [inHome('.aws'), ...pathsIn('AWS_SHARED_CREDENTIALS_FILE', 'AWS_WEB_IDENTITY_TOKEN_FILE')],
  google: [folderOf('CLOUDSDK_CONFIG', '.config/gcloud'), ...pathsIn('GOOGLE_APPLICATION_CREDENTIALS')],
  azure: [folderOf('AZURE_CONFIG_DIR', '.azure')],
});

export const githubCredentials = (): string => join(pathsIn('GH_CONFIG_DIR')[0] ?? xdg('CONFIG', 'gh'), 'hosts.yml');

/** A package registry's token, as in `~/.npmrc` or `~/.docker/config.json`, is not among them: installs need it. */
export const listCredentials = (): string[] => [
  inHome('.ssh'),
  ...within(folderOf('GNUPGHOME', '.gnupg'), 'private-keys-v1.d', 'secring.gpg'),
  ...within(inHome(), '.password-store', '.vault-token', '.git-credentials', '.netrc', '.pypirc'),
  ...within(inHome(), '.kube', '.oci', '.fly', '.s3cfg', '.boto', '.terraform.d/credentials.tfrc.json'),
  ...within(xdg('CONFIG'), 'git/credentials', 'hub', 'glab-cli', 'doctl', 'sops/age', 'rclone', 'op'),
  xdg('DATA', 'keyrings'),
  githubCredentials(),
  ...Object.values(cloudCredentials()).flat(),
  ...pathsIn('KUBECONFIG'),
];

/** What ssh needs to sign in through its agent, without a private key. */
export const listPublicSshFiles = (): string[] => [
  ...globSync(['config*', 'conf.d', 'known_hosts*', 'allowed_signers', '*.pub'], {
    cwd: inHome('.ssh'),
    absolute: true,
    onlyFiles: false,
    expandDirectories: false,
  }),
  ...pathsIn('SSH_AUTH_SOCK'),
];
