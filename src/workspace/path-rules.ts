// What a path's name says about it. Paths are relative to the repository's root.
import { existsSync, readdirSync, statSync, type Dirent } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { anyOf } from '../lib/any-of.js';
import { hasCode } from '../lib/errors.js';

// `venv`, `env` and `target` also name source folders, so they are known by what tools put inside.
const DEPENDENCY = anyOf(
  '',
  /(^|\/)(node_modules|bower_components|__pycache__|__pypackages__|site-packages|[^/]+\.egg-info)(\/|$)/,
  /(^|\/)\.(venv|tox|nox|eggs|direnv|hypothesis|(pytest|mypy|ruff)_cache|ipynb_checkpoints)(\/|$)/,
  /(^|\/)\.(pnpm-store|next|nuxt|svelte-kit|turbo|parcel-cache|nyc_output|gradle|terraform|dart_tool)(\/|$)/,
  /(^|\/)\.yarn\/(unplugged(\/|$)|install-state\.gz$)/,
  /(^|\/)(pyvenv\.cfg|\.eslintcache|\.coverage|\.DS_Store)$|\.(pyc|tsbuildinfo)$/,
  /(^|\/)venv\/(bin|lib|lib64|include|share)(\/|$)/,
  /(^|\/)\.?env\/(bin\/(python|pip|[Aa]ctivate)[^/]*$|lib64$|lib\/python\d)/,
  /(^|\/)target\/(CACHEDIR\.TAG|\.rustc_info\.json|\.rustdoc_fingerprint\.json)$/,
  /(^|\/)target\/(\w+-[\w-]+\/)?(debug|release)\/(\.cargo-[\w-]+|(\.fingerprint|deps|build|incremental|examples)\/.*|[^./]+(\.(d|rlib|so|dylib|a|wasm))?)$/,
);

const BUILD_OUTPUT = anyOf(
  '',
  /(^|\/)(dist|build|_build|out|target|obj|coverage|htmlcov|test-results|playwright-report|\.cache|\.output)(\/|$)/,
  /\.(o|a|so|dylib|class|log)$|(^|\/)\.husky\/_(\/|$)/,
);

const ENV_FILE = /^(\.env([._-].+)?|.+\.env|\.envrc|\.dev\.vars)$/;
const NOT_VALUES = /(^|[._-])(example|sample|template|tmpl|tpl|dist|defaults?|schema)([._-]|$)|\.([cm]?[jt]s|md)$/i;

const SECRET = anyOf(
  '',
  /(^|\/)id_(rsa|dsa|ecdsa|ed25519)(_sk)?$/,
  /\.(key|p8|p12|pfx|ppk|jks|keystore)$/,
  /(^|[/._-])(key|privkey|private[^/]*|id_\w+)\.pem$/,
  /(^|\/)(\.netrc|\.pgpass|\.pypirc|\.git-credentials|\.aws\/credentials|\.docker\/config\.json)$/,
  /(^|\/)(\.?credentials|client_secret[^/]*|service[-_]?[aA]ccount([-_]?[kK]ey)?)\.json$/,
);

/** Installed packages and tools' caches, which never belong in a commit. */
export const isDependencyPath = (path: string): boolean => DEPENDENCY.test(path);

/** A guess that is good only for paths which git ignores. */
export const isBuildOutput = (path: string): boolean => BUILD_OUTPUT.test(path);

/** Holds real values, which `.env.example` does not. */
export const isEnvFile = (path: string): boolean => ENV_FILE.test(basename(path)) && !NOT_VALUES.test(basename(path));

export const isSecretPath = (path: string): boolean => isEnvFile(path) || SECRET.test(path);

/** `a/b` gives `a/b`, `a` and the root, which is ''. */
export function listFolderAndParents(folder: string): string[] {
  const parts = folder.split('/').filter((part) => part && part !== '.');
  return [...parts.map((_, index) => parts.slice(0, parts.length - index).join('/')), ''];
}

export const joinPath = (folder: string, path: string): string => posix.join(folder, path).replace(/^\.\/?$|\/$/, '');

export const isWithin = (folder: string, path: string): boolean => path === folder || path.startsWith(`${folder}/`);

let listings: Map<string, Dirent[]> | undefined;

/** For a synchronous look at a project, which asks many questions of the same few folders. */
export function listingEachOnce<T>(read: () => T): T {
  listings = new Map();
  try {
    return read();
  } finally {
    listings = undefined;
  }
}

/** Empty for a folder that is missing or closed to us, as a database's volume is. */
export function listEntries(folder: string): Dirent[] {
  const entries = listings?.get(folder) ?? readEntries(folder);
  listings?.set(folder, entries);
  return entries;
}

function readEntries(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EACCES', 'EPERM')) return [];
    throw error;
  }
}

/** Follows links. False for a pipe, which some password managers put in place of `.env`. */
export const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();

// Keeps a folder with millions of data files from holding up the start.
const MOST_ENTRIES = 200_000;

/** The absolute paths of the checkout's env files: first from `folder` up, then everywhere else, shallowest first. */
export function envFiles(checkout: string, folder: string): string[] {
  const found: string[] = [];
  const queue = new Set(listFolderAndParents(folder));
  let seen = 0;
  for (const current of queue) {
    const entries = listEntries(join(checkout, current));
    const isGenerated = current && entries.some(({ name }) => name === 'pyvenv.cfg' || name === 'CACHEDIR.TAG');
    for (const entry of entries) {
      const { name } = entry;
      if (entry.isDirectory()) {
        if (!isGenerated && name !== '.git' && !isDependencyPath(name)) queue.add(joinPath(current, name));
      } else if (isEnvFile(name)) found.push(join(checkout, current, name));
    }
    seen += entries.length;
    if (seen > MOST_ENTRIES && current && !isWithin(current, folder)) break;
  }
  return found.filter(isFile);
}
