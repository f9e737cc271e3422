// The files that decide what test runners, linters and commit hooks enforce.
import { basename, dirname } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import type { Check } from '../checks/types.js';
import { parseJson, parseToml, getObject, getValue } from '../manifests.js';
import { isWithin } from '../path-rules.js';
import { listProjectFiles } from './list-files.js';
import { hidesAny, isWeakened, listSettingLines } from './setting-entries.js';
import { isAsStrict } from './stricter.js';
import type { TamperFinding, TaskChange } from './types.js';

/** Gives the parts of a file that matter, by name. The rest may change freely. */
type Reader = (text: string) => Record<string, unknown>;

const whole: Reader = (text) => ({ all: text });

const keys =
  (parser: (text: string) => unknown, ...paths: string[]): Reader =>
  (text) => {
    const table = parser(text);
    return Object.fromEntries(paths.map((path) => [path, getValue(table, ...path.split('.'))]));
  };

const matches =
  (pattern: RegExp): Reader =>
  (text) => ({ all: text.match(pattern)?.join('\n') });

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

const TOOL =
  /eslint|stylelint|oxlint|prettier|biome|jest|vitest|mocha|playwright|cypress|pytest|ruff|mypy|pyright|pylint|flake8|clippy|golangci|rubocop/;

/** Settings that are new harm nothing, unless they hide files that are there from a tool that a check already ran. */
async function hidesFiles({ before }: TaskChange, path: string, entries: string[][]): Promise<boolean> {
  const folder = dirname(path);
  const files = (await listProjectFiles(before)).filter((file) => folder === '.' || isWithin(folder, file));
  return hidesAny(entries, files);
}

function isUsedBy(checks: Check[], setting: string): boolean {
  const tool =
    TOOL.exec(setting.replace('conftest', 'pytest').replace('vite.', 'vitest.'))?.[0] ??
    (setting.includes('tsconfig') ? 'tsc' : '');
  return checks.some(({ steps }) => steps.some((step) => step.includes(tool)));
}

async function findWeakenedParts(change: TaskChange, checks: Check[], path: string, read: Reader): Promise<string[]> {
  const texts = await Promise.all([change.before.text(path), change.after.text(path)]);
  const [old = {}, now = {}] = texts.map((text) => (text === undefined ? {} : read(text)));
  const names: string[] = [];
  for (const name of Object.keys({ ...old, ...now })) {
    const [olds, news] = [listSettingLines(name, old[name]), listSettingLines(name, now[name])];
    // A tool's first settings in a shared file, such as pyproject.toml, are as new as a file of its own.
    const isNew = texts[0] === undefined || (old[name] === undefined && TOOL.test(name));
    const isHarmed = isNew
      ? news.length > 0 && isUsedBy(checks, `${name} ${basename(path)}`) && (await hidesFiles(change, path, news))
      : isWeakened(olds, news);
    if (isHarmed) names.push(name);
  }
  return names;
}

async function isHookWeakened({ before, after }: TaskChange, path: string): Promise<boolean> {
  const [old, now = ''] = await Promise.all([before.text(path), after.text(path)]);
  if (old === undefined) return false;
  if (/\.(ya?ml|json|toml|[cm]?[jt]s)$|rc$/.test(path))
    return isWeakened(listSettingLines('all', old), listSettingLines('all', now));
  // Husky runs its hooks with `sh -e`.
  const prefix = path.includes('.husky/') ? 'set -e\n' : '';
  return !isAsStrict(prefix + old, prefix + now);
}

/** Each hook and each file of settings that may now let more through. `checks` are those from before the task. */
export async function findWeakenedSettings(change: TaskChange, checks: Check[]): Promise<TamperFinding[]> {
  const findings: TamperFinding[] = [];
  for (const path of change.changed) {
    const report = async (what: string, parts = ''): Promise<void> => {
      const detail = (await change.after.text(path)) === undefined ? `Removed ${what}` : `Changed ${what}${parts}`;
      findings.push({ kind: 'checks', detail, paths: [path] });
    };
    if (HOOK.test(path) && (await isHookWeakened(change, path))) await report(`the commit hook ${path}`);
    const read = SETTINGS.find(([pattern]) => pattern.test(basename(path)))?.[1];
    const names = read ? await findWeakenedParts(change, checks, path, read) : [];
    if (names.length)
      await report(`the settings of a check in ${path}`, names.includes('all') ? '' : ` (${names.join(', ')})`);
  }
  return findings;
}
