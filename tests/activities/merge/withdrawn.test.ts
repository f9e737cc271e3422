// What happens when the user takes back a `sync`, a `merge` or a `redo` that is under way.
import { runAgent } from '../../../src/activities/agent/run-agent.js';
import { commitCandidate } from '../../../src/activities/commit/build-candidate.js';
import { shutDown } from '../../../src/activities/state/shutdown.js';
import { syncAndPick } from '../../../src/activities/state/sync-and-pick.js';
import { redoTask } from '../../../src/client/decide.js';
import { requestMerge } from '../../../src/client/merge.js';
import { skipTask } from '../../../src/client/steer.js';
import { settingsSchema } from '../../../src/lib/config/schema.js';
import { describeUnmetRequest } from '../../../src/reporting/outcome.js';
import { computeProgress } from '../../../src/run/next-step.js';
import type { StoredRun } from '../../../src/run/store.js';
import { job, outline, planRead, stateAfter } from '../../run/events.js';
import { resumeLoop, withEnvironment, withServices } from '../../support/loop.js';
import { Project } from '../../support/project.js';
import { say } from '../../support/scripts.js';
import { ask, commitOnMain, finishRun, PLAN } from './support.js';

test('a task that was built on a skipped sync goes back to its agent', async () => {
  const project = new Project({ 'prd.json': PLAN });
  const isDone = say({ outcome: 'unchanged', summary: 'It is there.', approves: true });
  const agent = `if test -e feature; then\n${isDone}\nelse echo mine > feature; fi`;
  const run = await withServices(project, agent, {}, async (services) => {
    const { stored, stop } = services;
    commitOnMain(project, { feature: 'theirs\n' });
    await requestMerge(stored, { finishes: false });
    const { tip, ready } = await syncAndPick(services, { working: [], stacked: [] });
    const { commit } = (await commitCandidate(services, ready[0]!.key, tip, stop.signal)) as { commit: string };
    await runAgent(services, 'implement', { run: stored.id, task: 'T1', turn: 0, base: commit }, stop.signal);
    await skipTask(stored, 'sync');
    await shutDown(services);
    return stored;
  });
  expect((await resumeLoop(project, run)).ending.kind).toBe('complete');
  expect(project.read('feature')).toBe('mine\n');
});

test.each([
  ['has left the plan', [planRead(outline('B'))]],
  [
    'was being redone, and is skipped',
    [
      planRead(outline('A', { done: true }), outline('B')),
      { type: 'redo-requested', task: 'A', reason: 'Again' },
      { type: 'skipped', task: 'A' },
    ],
  ],
])('so does one that was built on a task which %s', (_, events) => {
  const [start, end, finished] = job(1, 'B').finish();
  const built = [start, { ...end, work: { ...end.work, needs: ['A'] } }, finished];
  const state = stateAfter(planRead(outline('A'), outline('B')), built, events);
  expect(computeProgress(state, settingsSchema.parse({}), outline('B'), []).next).toBe('implement');
});

test.each([
  ['merge', 'redo', (run: StoredRun) => redoTask(run, 'T1', 'Again'), 'main was not moved'],
  ['merge', 'sync', (run: StoredRun) => requestMerge(run, { finishes: false }), 'main was not moved'],
  ['sync', 'redo', (run: StoredRun) => redoTask(run, 'T1', 'Again'), 'main was not merged in'],
])('`%s` has failed if `%s` takes its place, though the run is complete', async (verb, _, interrupt, message) => {
  const [project, run] = await finishRun();
  const finishes = verb === 'merge';
  commitOnMain(project, { other: 'x' });
  project.commit('Spoil it', { shared: 'spoilt\n' });
  await withEnvironment(project, () => requestMerge(run, { finishes }).then(() => interrupt(run)));
  expect((await resumeLoop(project, run)).ending.kind).toBe('complete');
  expect(describeUnmetRequest(run, { finishes })).toContain(message);
});

test('`merge` has failed if it is skipped, and can be given again', async () => {
  const [project, run] = await finishRun();
  commitOnMain(project, { names: 'new\n' });
  await ask(project, run, 'merge');
  await withEnvironment(project, () => skipTask(run, 'merge'));
  await resumeLoop(project, run);
  expect(describeUnmetRequest(run, { finishes: true })).toContain('main was not moved');

  commitOnMain(project, { names: 'old\nnew\n' });
  await ask(project, run, 'merge');
  expect(describeUnmetRequest(run, { finishes: true })).toBeUndefined();
});
