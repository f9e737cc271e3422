// The files that decide what test runners, linters and commit hooks enforce.
import { basename, dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse as parseJsonc } from 'jsonc-parser';
import { parseJson, parseToml, getObject, getValue } from '../manifests.js';
import { foldersUpFrom, isDependencyPath } from '../path-rules.js';
import type { TaskChange } from './types.js';

/** Gives the parts of a file that matter, by name. The rest may change freely. */
type Reader = (text: string) => Record<string, unknown>;

const whole: Reader = (text) => ({ all: text.replace(/\s+/g, ' ').trim() });

const keys =
  (parser: (text: string) => unknown, ...paths: string[]): Reader =>
  (text) => {
    const table = parser(text);
    return Object.fromEntries(paths.map((path) => [path, getValue(table, ...path.split('.'))]));
  };

const matches =
  (pattern: RegExp): Reader =>
  (text) => ({ all: text.match(pattern)?.map((part) => part.trim()) });

const typescript: Reader = (text) => {
  const config: unknown = parseJsonc(text);
  const options = Object.entries(getObject(config, 'compilerOptions'));
  const strictness = options.filter(([name]) => /^(strict|no(?!Emit)|checkJs|exactOptional|allowUn)/.test(name));
  return { ...Object.fromEntries(strictness), ...keys(() => config, 'extends', 'files', 'include', 'exclude')(text) };
};

const PACKAGE_KEYS = 'jest mocha ava c8 nyc eslintConfig eslintIgnore xo husky lint-staged simple-git-hooks';
const PYTHON_TOOLS = 'pytest ruff mypy pyright pylint coverage';

const SETTINGS: [RegExp, Reader][] = [
  [/^(jest|vitest|playwright|cypress|karma|ava|eslint|stylelint)\.(config|conf|workspace)\./, whole],
  [/^\.(mocharc|eslintrc|stylelintrc|oxlintrc|nycrc|c8rc|golangci|rubocop|rspec)\b|^biome\.json/, whole],
  [/^\.?(pytest\.(ini|toml)|ruff\.toml|mypy\.ini|flake8|pylintrc|coveragerc|clippy\.toml)$|^phpunit\.xml/, whole],
  [/^\.(eslint|stylelint|prettier)ignore$/, (text) => ({ ignored: text.match(/^[^#\s].*/gm) ?? undefined })],
  [/^package\.json$/, keys(parseJson, ...PACKAGE_KEYS.split(' '))],
  [/^pyproject\.toml$/, keys(parseToml, ...PYTHON_TOOLS.split(' ').map((tool) => `tool.${tool}`))],
  [/^Cargo\.toml$/, matches(/^(\[(workspace\.)?lints.*(\n(?!\[).*)*|(auto|doc)?tests? *= *false|harness *=.*)/gm)],
  [/^(setup\.cfg|tox\.ini)$/, matches(/^\[(tool:pytest|pytest|mypy|flake8|coverage|testenv).*(\n(?!\[).*)*/gm)],
  [/^conftest\.py$/, matches(/.*(collect_ignore|pytest_(collection|ignore|runtest|sessionfinish)|\.skip|xfail).*/g)],
  [/^vite\.config\./, matches(/^( *)test: *\{(.*\},?$|[^]*?^\1\})/gm)],
  [/^tsconfig.*\.json$/, typescript],
  [/^\.npmrc$/, matches(/^(script-shell|ignore-scripts|node-options).*/gm)],
];

const HOOK =
  /(^|\/)(\.husky\/(?!_\/)[^/]+|\.?git-?hooks\/.+|(pre-commit|(prepare-)?commit-msg)(\.sh)?|\.pre-commit-config\.ya?ml|\.?lefthook\.\w+|\.(lintstaged|commitlint)rc.*|(lint-staged|commitlint)\.config\.\w+)$/;

// Settings that are new harm nothing, unless they leave something out.
const NARROWS =
  /ignore|exclude|skip|xfail|deselect|modifyitems|runtest|sessionfinish|script-shell|passWithNoTests|testMatch|test(Name|Path)Pattern|testpaths|collect-only|\s-k\s|noCheck|tests? *= *false/i;

function isWeakened(name: string, [original, old, now]: unknown[], canNarrow: boolean): boolean {
  if (isDeepStrictEqual(old, now) || isDeepStrictEqual(original, now)) return false;
  if (name === 'include' && Array.isArray(old) && Array.isArray(now)) return old.some((item) => !now.includes(item));
  if (original !== undefined) return true;
  return canNarrow && old === undefined && NARROWS.test(`${name} ${JSON.stringify(now)}`);
}

/** A line for each changed hook and each changed file of settings. `hasChecks` is whether the base had any check. */
export async function changedSettings(change: TaskChange, hasChecks: boolean): Promise<string[]> {
  const { base, before, after } = change;
  const details: string[] = [];
  for (const path of change.changed.filter((each) => !isDependencyPath(each))) {
    const isHook = HOOK.test(path);
    const read = isHook ? whole : SETTINGS.find(([pattern]) => pattern.test(basename(path)))?.[1];
    if (!read) continue;
    const texts = await Promise.all([base, before, after].map((tree) => tree.text(path)));
    const versions = texts.map((text) => (text === undefined ? {} : read(text)));
    // A new package brings settings of its own, which govern nothing old.
    const isOldFolder = (await base.names(foldersUpFrom(dirname(path))[0] ?? '')).length > 0;
    const canNarrow = hasChecks && !isHook && isOldFolder;
    const names = [...new Set(versions.flatMap(Object.keys))].filter((name) => {
      const values = versions.map((parts) => parts[name]);
      return isWeakened(name, values, canNarrow);
    });
    if (!names.length) continue;
    const what = isHook ? `the commit hook ${path}` : `the settings of a check in ${path}`;
    const parts = names.includes('all') ? '' : ` (${names.join(', ')})`;
    details.push(texts[2] === undefined ? `Removed ${what}` : `Changed ${what}${parts}`);
  }
  return details;
}
