import { basename, dirname } from 'node:path';
import { quote } from 'shell-quote';
import { parseToml, tableAt, valueAt } from '../manifests.js';
import { isBuildOutput, isDependencyPath, pathIn } from '../paths.js';
import type { Tree } from '../tree.js';
import type { Finder, Proposal } from './types.js';

const MANIFEST = /^(pyproject\.toml|setup\.(py|cfg)|tox\.ini|Pipfile|.*requirements.*\.txt)$/;
const TEST_FOLDER = /^(tests?|testing)$/;
export const PYTHON_TEST_FILE = /^(test_.*|.*_test|tests?)\.py$/;

// Bounds on the work done for every task.
const MOST_FOLDERS = 30;
const MOST_READS = 3;

/** The test files of the first folder that has any. Packages are searched only in what is plainly a Python project. */
async function firstTests(tree: Tree, folder: string, isProject: boolean): Promise<string[]> {
  const queue = [''];
  for (let count = 0, current; count < MOST_FOLDERS && (current = queue.shift()) !== undefined; count++) {
    const names = await tree.names(pathIn(folder, current));
    const paths = names.map((name) => pathIn(current, name));
    const tests = paths.filter((path) => PYTHON_TEST_FILE.test(basename(path)));
    if (tests.length) return tests;
    const folders = paths.filter((path) => !path.includes('.') && !isDependencyPath(path) && !isBuildOutput(path));
    queue.unshift(...folders.filter((path) => TEST_FOLDER.test(basename(path))));
    if (isProject || (current && !names.some((name) => /\.(?!py$)/.test(name)))) queue.push(...folders);
  }
  return [];
}

async function testCommand(
  tree: Tree,
  folder: string,
  names: string[],
  manifests: string[],
): Promise<string | undefined> {
  const tests = await firstTests(tree, folder, manifests.length > 0 || names.includes('manage.py'));
  // Both runners fail when they find no test.
  if (!tests[0]) return undefined;
  const pytest = 'python3 -m pytest';
  if (names.some((name) => /^(\.?pytest\.(ini|toml)|conftest\.py)$/.test(name))) return pytest;
  if (manifests.some((text) => /\bpytest\b/.test(text))) return pytest;
  if (names.includes('manage.py')) return 'python3 manage.py test';
  const texts = await Promise.all(tests.slice(0, MOST_READS).map((path) => tree.text(pathIn(folder, path))));
  if (texts.some((text) => /^(import pytest|from pytest|(async )?def test|class Test\w*:)/m.test(text ?? '')))
    return pytest;
  if (!texts.some((text) => /unittest|TestCase/.test(text ?? ''))) return undefined;
  const home = dirname(tests[0]);
  const [top = ''] = home.split('/');
  const isImportable = home === '.' || (await tree.names(pathIn(folder, top))).includes('__init__.py');
  const start = isImportable ? '' : ` -s ${quote([home])}`;
  const pattern = basename(tests[0]).startsWith('test') ? '' : ` -p '*_test.py'`;
  return `python3 -m unittest discover${start}${pattern}`;
}

export const pythonChecks: Finder = async (tree, folder, names) => {
  const read = async (name: string): Promise<string> =>
    (names.includes(name) && (await tree.text(pathIn(folder, name)))) || '';
  const tools = tableAt(parseToml(await read('pyproject.toml')), 'tool');
  const proposals: Proposal[] = [];

  // Without --no-fix, `fix = true` in the project's settings would mend the files.
  if (tools.ruff || names.some((name) => /^\.?ruff\.toml$/.test(name)))
    proposals.push({ command: 'ruff check --no-fix .', kind: 'lint' });

  const ini = (await Promise.all(['mypy.ini', '.mypy.ini', 'setup.cfg'].map(read))).join('\n');
  if (tools.mypy || /^\[mypy\]/m.test(ini)) {
    const namesFiles = valueAt(tools, 'mypy', 'files') ?? /^files\s*=/m.test(ini);
    proposals.push({ command: namesFiles ? 'mypy' : 'mypy .', kind: 'types' });
  }

  const manifests = await Promise.all(names.filter((name) => MANIFEST.test(name)).map(read));
  const command = await testCommand(tree, folder, names, manifests);
  return command ? [...proposals, { command, kind: 'test' }] : proposals;
};
