import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Repository } from '../../../src/workspace/git/repository.js';
import { Project } from '../../support/project.js';

const REF = 'refs/ralph/run/attempts/T1/1';

/** Deletes a ref in a repository that has these files, each as many seconds old. */
async function deleteBeside(ages: Record<string, number>) {
  const project = new Project({ 'a.txt': 'a' });
  project.git('update-ref', REF, 'HEAD');
  project.git('config', 'core.packedRefsTimeout', '0');
  for (const [name, seconds] of Object.entries(ages)) {
    const [path, time] = [join(project.root, '.git', name), Date.now() / 1000 - seconds];
    writeFileSync(path, '');
    utimesSync(path, time, time);
  }
  const repository = await Repository.open(project.root);
  await repository.deleteRefs([REF]).catch(() => undefined);
  repository.close();
  return { isDeleted: !project.git('for-each-ref', REF), isLocked: project.has('.git/packed-refs.lock') };
}

test('the lock that a killed deletion left is removed', async () => {
  const left = { 'ralph-deleting-refs': 61, 'packed-refs.lock': 60 };
  expect(await deleteBeside(left)).toEqual({ isDeleted: true, isLocked: false });
});

test.each([
  ['with no deletion of ours', { 'packed-refs.lock': 60 }],
  ['long after a deletion of ours', { 'ralph-deleting-refs': 600, 'packed-refs.lock': 60 }],
  ['before a deletion of ours', { 'ralph-deleting-refs': 59, 'packed-refs.lock': 60 }],
])('a lock that was taken %s stays', async (_, ages) => {
  expect(await deleteBeside(ages)).toEqual({ isDeleted: false, isLocked: true });
});
