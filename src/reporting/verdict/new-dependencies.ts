// The packages that a commit adds to a project's manifests.
import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { isPlainObject } from '../../lib/is-object.js';
import { findMerge } from '../../run/merges.js';
import type { StoredRun } from '../../run/store.js';
import { Repository } from '../../workspace/git/repository.js';
import { gitForDiffs, LOG_EACH_COMMIT } from '../diffs.js';

export interface NewDependencies {
  manifest: string;
  names: string[];
}

/** The keys under which JSON and TOML manifests list packages. */
const PACKAGE_LIST = /dependencies$|^require(s|-dev)?$|^dependency-groups$/i;

const findAll = (text: string, pattern: RegExp): string[] =>
  Array.from(text.matchAll(pattern), ([, name = '']) => name);

/** Python writes a package as `name[extra]>=1.0` or as a URL, and ignores case and the kind of separator. */
const readRequirements = (text: string): string[] =>
  findAll(text, /^[ \t]*(?:-e +)?([\w+]+:\/\/\S+|\w[\w.-]*)/gm).map((name) =>
    name.includes('://') ? name : name.toLowerCase().replace(/[_.]/g, '-'),
  );

/** A list holds requirements. A table has packages as its keys, unless its values are lists: then they are groups. */
function readPackageList(list: unknown): string[] {
  if (Array.isArray(list)) return readRequirements(list.filter((item) => typeof item === 'string').join('\n'));
  return Object.entries(isPlainObject(list) ? list : {}).flatMap(([name, value]) =>
    Array.isArray(value) ? readPackageList(value) : name,
  );
}

const findPackageLists = (table: unknown): string[] =>
  Object.entries(isPlainObject(table) ? table : {}).flatMap(([key, value]) =>
    PACKAGE_LIST.test(key) ? readPackageList(value) : findPackageLists(value),
  );

const readJson = (text: string): string[] => findPackageLists(JSON.parse(text));
const readToml = (text: string): string[] => findPackageLists(parseToml(text));

const READERS: Record<string, (text: string) => string[]> = {
  'package.json': readJson,
  'composer.json': readJson,
  'pyproject.toml': readToml,
  'Cargo.toml': readToml,
  'requirements*.txt': readRequirements,
  'go.mod': (text) => findAll(text, /^(?:require)?[ \t]+(\S+) v\S+[ \t\r]*$/gm),
  Gemfile: (text) => findAll(text, /^[ \t]*gem[ (]+['"]([^'"]+)/gm),
};

function listPackages(path: string, content: Buffer | undefined): string[] {
  const read = READERS[posix.basename(path).replace(/^requirements.*/s, 'requirements*.txt')];
  try {
    return (content && read?.(new TextDecoder().decode(content))) ?? [];
  } catch {
    // A manifest that cannot be parsed, such as a test's fixture, installs nothing.
    return [];
  }
}

/** By commit. */
export async function findNewDependencies(run: StoredRun, commits: string[]): Promise<Map<string, NewDependencies[]>> {
  const found = new Map<string, NewDependencies[]>();
  if (!commits.length || !existsSync(run.manifest.root)) return found;
  const manifests = Object.keys(READERS).map((name) => `:(glob)**/${name}`);
  const args = [...LOG_EACH_COMMIT, '--format=%x00%H', '--name-only', '--no-renames', '-z', '--', ...manifests];
  const { stdout } = await gitForDiffs(run).try(args, `${commits.join('\n')}\n`);
  const changes = Array.from(stdout.matchAll(/\0([0-9a-f]{40,})\0\n((?:[^\0]+\0)+)/g));
  if (!changes.length) return found;

  const { state } = run.journal;
  const repository = await Repository.open(run.manifest.root);
  const packagesAt = async (commit: string, path: string): Promise<string[]> =>
    listPackages(path, await repository.files(commit).read(path));
  try {
    for (const [, commit = '', paths = ''] of changes) {
      const added: NewDependencies[] = [];
      // What `sync` or `merge` brought from the base branch is not new to it.
      const merge = findMerge(state, state.commits.get(commit)?.task ?? '');
      const parents = [`${commit}^`, ...(merge ? [merge.commit] : [])];
      for (const manifest of paths.split('\0').filter(Boolean)) {
        const before = new Set((await Promise.all(parents.map((parent) => packagesAt(parent, manifest)))).flat());
        const names = [...new Set(await packagesAt(commit, manifest))].filter((name) => !before.has(name));
        if (names.length) added.push({ manifest, names });
      }
      found.set(commit, added);
    }
  } finally {
    repository.close();
  }
  return found;
}
