import { basename } from 'node:path';
import { quote } from 'shell-quote';
import { parseToml, getObject, getValue } from '../manifests.js';
import { isBuildOutput, isDependencyPath, joinPath } from '../path-rules.js';
import type { FileTree } from '../file-tree.js';
import type { Finder, ProposedCheck } from './types.js';

const MANIFEST = /^(pyproject\.toml|setup\.(py|cfg)|tox\.ini|Pipfile|.*requirements.*\.txt)$/;
const TEST_FOLDER = /^(tests?|testing)$/;
export const PYTHON_TEST_FILE = /^(test_.*|.*_test|tests?)\.py$/;

// Bounds on the work done for every task.
const MOST_FOLDERS = 30;
const MOST_READS = 3;

// Without the option, one file that cannot be imported keeps every test from running.
const PYTEST = 'python3 -m pytest --continue-on-collection-errors';

interface Suite {
  /** Relative to the project's folder, as is `start`. */
  tests: string[];
  /** Where unittest has to begin to find them: it looks only into packages. */
  start: string;
}

/** How far to look: everywhere, all through `tests/`, or only at the top of it. */
type Reach = 'sources' | 'tests' | 'top';

/** The folders that hold tests. */
async function* findSuites(tree: FileTree, folder: string, reach: Reach): AsyncGenerator<Suite> {
  const queue = [{ path: '', parentStart: '' }];
  for (let count = 0, next; count < MOST_FOLDERS && (next = queue.shift()); count++) {
    const { path, parentStart } = next;
    const names = await tree.names(joinPath(folder, path));
    const start = names.includes('__init__.py') ? parentStart : path;
    const tests = names.filter((name) => PYTHON_TEST_FILE.test(name)).map((name) => joinPath(path, name));
    if (tests.length) yield { tests, start };
    const isSearched = reach === 'sources' || (reach === 'tests' && path !== '');
    for (const name of names.filter((each) => !each.includes('.') && !isDependencyPath(each) && !isBuildOutput(each))) {
      const below = { path: joinPath(path, name), parentStart: start };
      if (TEST_FOLDER.test(name)) queue.unshift(below);
      else if (isSearched) queue.push(below);
    }
  }
}

/** None until there is a test, since both runners fail when they find none. */
async function testCommands(tree: FileTree, folder: string, names: string[], manifests: string[]): Promise<string[]> {
  const usesPytest =
    names.some((name) => /^(\.?pytest\.(ini|toml)|conftest\.py)$/.test(name)) ||
    manifests.some((text) => /\bpytest\b/.test(text));
  const isDjango = names.includes('manage.py');
  const isOtherLanguage = names.some((name) => /^(package\.json|Cargo\.toml|go\.mod)$/.test(name));
  const reach = manifests.length || isDjango || usesPytest ? 'sources' : isOtherLanguage ? 'top' : 'tests';
  const commands = new Set<string>();
  for await (const { tests, start } of findSuites(tree, folder, reach)) {
    if (usesPytest) return [PYTEST];
    if (isDjango) return ['python3 manage.py test'];
    const texts = await Promise.all(tests.slice(0, MOST_READS).map((path) => tree.text(joinPath(folder, path))));
    const text = texts.join('\n');
    if (/^(import pytest|from pytest|(async )?def test|class Test\w*:)/m.test(text)) return [PYTEST];
    if (!/unittest|TestCase/.test(text)) continue;
    const pattern = tests.every((path) => basename(path).startsWith('test')) ? '' : ` -p '*test*.py'`;
    commands.add(`python3 -m unittest discover${start && ` -s ${quote([start])}`}${pattern}`);
  }
  return [...commands];
}

export const pythonChecks: Finder = async (tree, folder, names) => {
  const read = async (name: string): Promise<string> =>
    (names.includes(name) && (await tree.text(joinPath(folder, name)))) || '';
  const tools = getObject(parseToml(await read('pyproject.toml')), 'tool');
  const proposals: ProposedCheck[] = [];

  // Without --no-fix, `fix = true` in the project's settings would mend the files.
  if (tools.ruff || names.some((name) => /^\.?ruff\.toml$/.test(name)))
    proposals.push({ command: 'ruff check --no-fix .', kind: 'lint' });

  const ini = (await Promise.all(['mypy.ini', '.mypy.ini', 'setup.cfg'].map(read))).join('\n');
  if (tools.mypy || /^\[mypy\]/m.test(ini)) {
    const namesFiles = getValue(tools, 'mypy', 'files') ?? /^files\s*=/m.test(ini);
    proposals.push({ command: namesFiles ? 'mypy' : 'mypy .', kind: 'types' });
  }

  const manifests = await Promise.all(names.filter((name) => MANIFEST.test(name)).map(read));
  for (const command of await testCommands(tree, folder, names, manifests)) proposals.push({ command, kind: 'test' });
  return proposals;
};
