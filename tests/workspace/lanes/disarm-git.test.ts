import { existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { disarmGitDir } from '../../../src/workspace/lanes/disarm-git.js';
import { bundleSubmoduleWork } from '../../../src/workspace/lanes/submodule-bundles.js';
import { syncSubmodules } from '../../../src/workspace/lanes/setup/submodules.js';
import { tempFolder, writeFiles } from '../../support/folders.js';
import { commit, git, laneOf, repository } from '../support.js';

test("the loop's git runs no program that was configured in a lane or its submodule", async () => {
  const checkout = repository({});
  git(checkout, 'submodule', 'add', repository({ 'a.txt': 'one' }), 'lib');
  commit(checkout);
  const site = laneOf(checkout);
  await syncSubmodules(site);
  const ran = join(tempFolder(), 'ran');
  for (const folder of [site.lane, join(site.lane, 'lib')]) {
    git(folder, 'config', 'core.fsmonitor', `touch ${ran}; false`);
    git(folder, 'config', 'filter.mark.clean', `touch ${ran}; cat`);
    writeFiles(folder, { '.gitattributes': '* filter=mark\n', 'a.txt': 'two' });
  }

  expect(await bundleSubmoduleWork(site.lane, tempFolder())).toEqual(['lib.bundle']);
  expect(existsSync(ran)).toBe(false);
});

test('settings that name no program stay', () => {
  const root = repository({});
  const settings = { 'user.name': 'A "B"', 'core.hooksPath': '.husky/_', 'include.path': 'more', 'core.pager': 'x' };
  for (const [key, value] of Object.entries(settings)) git(root, 'config', key, value);
  disarmGitDir(join(root, '.git'));

  const left = git(root, 'config', '--local', '--get-regexp', '^(user|include)|hookspath|pager');
  expect(left.split('\n').sort()).toEqual(['core.hookspath .husky/_', 'user.name A "B"']);
});

test("a lane's .git that is a link to the user's is removed, and not followed", () => {
  const { lane, checkout = '' } = laneOf(repository({}));
  git(checkout, 'config', 'alias.st', 'status');
  rmSync(join(lane, '.git'), { recursive: true });
  symlinkSync(join(checkout, '.git'), join(lane, '.git'));
  disarmGitDir(join(lane, '.git'));

  expect([readdirSync(lane), git(checkout, 'config', 'alias.st')]).toEqual([[], 'status']);
});
