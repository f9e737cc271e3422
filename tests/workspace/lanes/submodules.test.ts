import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { bundleSubmoduleWork } from '../../../src/workspace/lanes/submodule-bundles.js';
import { shareSubmoduleCommits, syncSubmodules } from '../../../src/workspace/lanes/setup/submodules.js';
import { tempFolder, writeFiles } from '../../support/folders.js';
import { commit, git, laneOf, repository } from '../support.js';

const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

/** A checkout with the submodule `lib`, which has the submodule `deep`. Their origins are gone, as when offline. */
function checkoutWithSubmodules(): string {
  const [checkout, lib, deep] = [repository({}), repository({ 'a.txt': 'one' }), repository({ 'b.txt': 'deep' })];
  git(lib, 'submodule', 'add', deep, 'deep');
  commit(lib);
  git(checkout, 'submodule', 'add', lib, 'lib');
  git(checkout, 'submodule', 'update', '--init', '--recursive');
  commit(checkout);
  for (const origin of [lib, deep]) rmSync(origin, { recursive: true });
  return checkout;
}

async function syncedLane(checkout = checkoutWithSubmodules()) {
  const site = laneOf(checkout);
  await syncSubmodules(site);
  return { site, checkout, lib: join(site.lane, 'lib') };
}

test('submodules are filled offline, all the way down, with no remote and nothing to salvage', async () => {
  const { site, lib } = await syncedLane();
  expect([read(lib, 'a.txt'), read(lib, 'deep/b.txt')]).toEqual(['one', 'deep']);
  expect(git(lib, 'remote') + git(join(lib, 'deep'), 'remote') + git(site.lane, 'status', '--porcelain')).toBe('');
  expect(await bundleSubmoduleWork(site.lane, tempFolder())).toEqual([]);
});

test('a submodule that was deleted, or left locked, comes back', async () => {
  const { site, lib } = await syncedLane();
  rmSync(lib, { recursive: true });
  writeFiles(site.lane, { '.git/modules/lib/index.lock': '', '.git/modules/lib/HEAD.lock': '' });
  await syncSubmodules(site);
  expect([read(lib, 'a.txt'), read(lib, 'deep/b.txt')]).toEqual(['one', 'deep']);
});

test("a shared commit reaches other lanes, and leaves the user's files alone", async () => {
  const { site, checkout, lib } = await syncedLane();
  commit(join(lib, 'deep'), { 'b.txt': 'deeper' });
  commit(lib, { 'a.txt': 'two' });
  commit(site.lane);
  await shareSubmoduleCommits(site, ['lib']);

  const other = await syncedLane(checkout);
  git(other.site.lane, 'pull', '-q', '--no-recurse-submodules', site.lane, 'main');
  await syncSubmodules(other.site);
  expect([read(other.lib, 'a.txt'), read(other.lib, 'deep/b.txt')]).toEqual(['two', 'deeper']);
  expect(read(checkout, 'lib/a.txt')).toBe('one');
  expect(await bundleSubmoduleWork(site.lane, tempFolder())).toEqual([]);
});

test('work that the commit lacks is out of sight of the checks, and is salvaged', async () => {
  const { site, checkout, lib } = await syncedLane();
  commit(lib, { 'committed.txt': 'kept' });
  writeFiles(lib, { 'a.txt': 'edited', 'new.txt': 'new' });
  await syncSubmodules(site);
  expect([read(lib, 'a.txt'), readdirSync(lib)]).toEqual(['one', ['.git', '.gitmodules', 'a.txt', 'deep']]);

  writeFiles(lib, { 'deep/b.txt': 'edited last' });
  const into = tempFolder();
  expect(await bundleSubmoduleWork(site.lane, into)).toEqual(['lib.bundle', 'lib/modules/deep.bundle']);
  git(join(checkout, 'lib'), 'fetch', '--no-recurse-submodules', join(into, 'lib.bundle'), 'refs/ralph/*:refs/ralph/*');
  expect(git(join(checkout, 'lib'), 'log', '--all', '-p')).toMatch(/\+edited[^]*\+new[^]*\+kept|\+kept[^]*\+edited/);
});

test('a submodule that the user never fetched, and that is out of reach, stays empty', async () => {
  const { site, lib } = await syncedLane(laneOf(checkoutWithSubmodules()).lane);
  await syncSubmodules(site);
  expect(readdirSync(lib)).toEqual([]);
});
