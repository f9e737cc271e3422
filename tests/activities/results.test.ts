// What the real activities hand to Temporal. A failure that they throw is a red bar in the Web UI.
import { expect, test } from '@jest/globals';
import { asyncLocalStorage } from '@temporalio/activity';
import { createRunActivities } from '../../src/activities/index.js';
import { shutDown } from '../../src/activities/state/shutdown.js';
import { retryTask } from '../../src/client/steer.js';
import { HONEST, planOf, Project, until } from '../support/project.js';
import { withServices } from '../support/loop.js';
import { agentThat, pauseAt, say } from '../support/scripts.js';

const KEY = 'k3y-of-the-staging-database';

/** Calls the activities as a worker would, and gives what `use` returns or throws. */
function withActivities(project: Project, agent: string, settings, use) {
  return withServices(project, agent, settings, async (services) => {
    const { id: run, manifest } = services.stored;
    const info = { workflowExecution: { workflowId: manifest.workflowId } };
    const context = { info, cancellationSignal: new AbortController().signal, heartbeat() {} };
    const activities = createRunActivities(async () => services);
    const act = async () => {
      const { tip, ready } = await activities.syncAndPick({ run, working: [], stacked: [] });
      const input = { run, task: ready[0].key, turn: 0, base: tip, onto: tip, needs: [] };
      return use(activities, input, services);
    };
    const result = await asyncLocalStorage.run(context, act).catch((error) => error);
    await shutDown(services);
    return result;
  });
}

const red = (type: string, cause: RegExp, result: object = {}) => ({
  type,
  message: expect.stringMatching(cause),
  nonRetryable: true,
  stack: '',
  details: [expect.objectContaining(result)],
});

function projectWithHook(script: string): Project {
  const project = new Project({ 'prd.json': planOf(1) });
  project.write({ '.git/hooks/pre-commit': `#!/bin/sh\n${script}\n` });
  return project;
}

test('a commit that a hook refuses is red, and names the hook', async () => {
  const failure = await withActivities(projectWithHook('[ ! -e T1.txt ]'), HONEST, {}, async (activities, input) => {
    await activities.implement(input);
    return activities.commit(input);
  });
  expect(failure).toMatchObject(red('CommitRefused', /hook/, { outcome: 'refused' }));
});

test('a rehearsal that fails is red, and says what was refused', async () => {
  const failure = await withActivities(projectWithHook('exit 1'), HONEST, {}, (activities, { run }) =>
    activities.rehearse({ run }),
  );
  expect(failure).toMatchObject(red('RehearsalFailed', /A commit is refused before any task has begun/));
});

const REJECTS = say({ outcome: 'finished', approves: false, summary: 'It misses the point.' });

test.each([
  ['result', 'implement', 'askSecondOpinion'],
  ['plan', 'writeApproach', 'reviewApproach'],
])("a review of the %s that says no is red, with the reviewer's reasons", async (review, first, second) => {
  const project = new Project({ 'prd.json': planOf(1) });
  const approach = say({ outcome: 'finished', summary: 'Write the file.' });
  const agent = agentThat({ plan: approach, review: REJECTS });
  const failure = await withActivities(project, agent, { review: [review] }, async (activities, input) => {
    await activities[first](input);
    return activities[second]({ ...input, turn: 1 });
  });
  expect(failure).toMatchObject(red('ReviewRejected', /It misses the point/, { outcome: 'rejected' }));
});

test("a key in a check's command is not in its result", async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  project.env.DB_TOKEN = KEY;
  const result = await withActivities(project, HONEST, { checks: [`true ${KEY}`] }, async (activities, input) => {
    await activities.implement(input);
    const { commit } = await activities.commit(input);
    return activities.check({ ...input, commit, alone: false });
  });
  expect(result).toMatchObject({ outcome: 'passed', checks: [{ name: 'true [hidden]' }] });
});

test("a key in a fault's message is not in the run's summary", async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  project.env.DB_TOKEN = KEY;
  const summary = await withActivities(project, HONEST, {}, (activities, { run }, { stop }) => {
    stop.halt(`Cannot reach ${KEY}.`);
    return activities.finish({ run, cancelled: false });
  });
  expect(summary).toMatchObject({ kind: 'halted', message: expect.stringMatching(/^Cannot reach .hidden.\.$/) });
});

test('a task that is retried while its hooks run gives no commit for others to start on', async () => {
  const project = projectWithHook(`[ ! -e T1.txt ] || { ${pauseAt('hook')}; }`);
  const result = await withActivities(project, HONEST, {}, async (activities, input, { stored }) => {
    await activities.implement(input);
    const committing = activities.commit(input);
    await until(() => project.note('at-hook'));
    await retryTask(stored, 'T1');
    project.leaveNote('go');
    return committing;
  });
  expect(result).toMatchObject({ outcome: 'withdrawn' });
});
