import { expect, test } from '@jest/globals';
import { advanceOwnBranches } from '../../../src/client/fleet/branches.js';
import { StoredRun } from '../../../src/run/store.js';
import { withEnvironment } from '../../support/loop.js';
import { Project } from '../../support/project.js';

/** A clone on main that has fetched a fleet's merge, which it or the machine `from` asked for. */
function cloneAfterMerge(from?: { machine: string }) {
  const project = new Project({ 'a.txt': 'a' });
  const base = project.git('rev-parse', 'main');
  project.git('switch', '-qc', 'work');
  project.commit('Work', { 'a.txt': 'merged' });
  const tip = project.git('rev-parse', 'work');
  project.git('switch', '-q', 'main');
  const manifest = { id: 'run', root: project.root, branch: 'work', planPaths: { autoCommitted: [] } };
  const run = new StoredRun(manifest, project.notes);
  run.save();
  project.git('update-ref', run.ref('tip'), tip);
  run.journal.appendEntries([
    { from, events: [{ type: 'merge-requested', branch: 'main', finishes: true, at: 1 }] },
    { from: { machine: 'a' }, events: [{ type: 'merged', branch: 'main', commit: tip, isLeftToClone: true, at: 2 }] },
  ]);
  const catchUp = async () => [
    await withEnvironment(project, () => advanceOwnBranches(run)),
    project.git('rev-parse', 'main'),
  ];
  return { project, base, tip, catchUp };
}

test("the clone that asked for a fleet's merge moves its own base", async () => {
  const { tip, catchUp } = cloneAfterMerge();
  expect(await catchUp()).toEqual([undefined, tip]);
});

test('a clone that only watched the merge keeps its base', async () => {
  const { base, catchUp } = cloneAfterMerge({ machine: 'colleague' });
  expect(await catchUp()).toEqual([undefined, base]);
});

test('edits that block the base are kept, and the user is told what to run', async () => {
  const { project, base, catchUp } = cloneAfterMerge();
  project.write({ 'a.txt': 'mine' });
  expect(await catchUp()).toEqual([expect.stringMatching(/cannot move main.*`ralph-temporal merge` again/), base]);
  expect(project.read('a.txt')).toBe('mine');
});
