// A worker's hold on its runs, in the test's own process and with no queue polled.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { giveUpAgent } from '../../src/activities/agent/run-agent.js';
import { sendToFleet } from '../../src/client/fleet/remote-runs.js';
import { listRunningAgents } from '../../src/run/run-state.js';
import { StoredRun } from '../../src/run/store.js';
import { FleetRun } from '../../src/worker/fleet-run.js';
import { FleetRuns } from '../../src/worker/fleet-runs.js';
import { client, git } from '../run/fleet/support.js';
import { Fleet } from '../support/fleet.js';
import { withEnvironment } from '../support/loop.js';
import { HONEST, planOf, until } from '../support/project.js';
import { pauseAt } from '../support/scripts.js';

let fleet: Fleet;
afterEach(() => fleet.close());

const FAULTS = [
  ['a refused key', 'Permission denied (publickey).', "origin refuses this machine's credentials"],
  ['a full disk', 'fatal: write error: No space left on device', 'The disk is full'],
];

async function beginRun() {
  fleet = new Fleet({ 'prd.json': planOf(1) });
  const { laptop, origin } = fleet;
  await laptop.cliHere(['start', '--fleet', '--detach']);
  const [{ manifest }] = StoredRun.all(join(laptop.home, 'runs'));
  const [clone, runsDir] = [join(laptop.notes, 'here.git'), join(laptop.notes, 'runs')];
  laptop.git('clone', '-q', '--bare', origin, clone);
  const flags = { agent_cmd: 'true' };
  const config = { machine: 'here', taskQueue: manifest.taskQueue, clone, runsDir, flags, client };
  return {
    laptop,
    manifest,
    config,
    openRun: () => FleetRun.open(new StoredRun({ ...manifest, root: clone }, runsDir), config),
    failFetches: (words: string) => git(clone, 'config', 'remote.origin.uploadpack', `echo "${words}" >&2; false`),
  };
}

test.each(FAULTS)('%s that keeps the only worker from opening a run halts it, once', async (_, words, cause) => {
  const { laptop, manifest, config, failFetches } = await beginRun();
  failFetches(words);
  const runs = new FleetRuns(config);
  await expect(
    runs.open(manifest.id, await client.workflow.getHandle(manifest.workflowId).describe()),
  ).rejects.toThrow();
  expect(runs.isOut).toBe(true);
  await runs.retryUnopened(manifest.id);
  await runs.close();
  expect(await laptop.status()).toMatchObject({ state: 'halted', message: expect.stringContaining(cause) });

  // `resume` records this before it starts the next execution.
  await withEnvironment(laptop, async () => {
    const run = StoredRun.find(manifest.id);
    await sendToFleet(run, run.journal.state.started);
  });
  expect((await laptop.status()).state).not.toBe('halted');
});

test('a disk that fills during a run takes the worker out, and the last one out halts the run', async () => {
  const { laptop, openRun, failFetches } = await beginRun();
  await withEnvironment(laptop, async () => {
    const run = await openRun();
    run.services.recorder.noticeOnce('Its key is pushed with this.');
    await run.services.backend.push();
    failFetches(FAULTS[1][1]);
    await run.keepUp({ asksRemote: true });
    expect(run.isOut).toBe(true);
    await run.keepUp({ asksRemote: false });
    run.services.repository.close();
  });
  expect(await laptop.status()).toMatchObject({ state: 'halted', message: expect.stringContaining('disk is full') });
});

test('a restarted worker ends its agent that was given up meanwhile, and saves its files', async () => {
  const { laptop, config, openRun } = await beginRun();
  const killed = fleet.worker('a', `${HONEST}; ${pauseAt('work')}`);
  await until(() => laptop.note('at-work'));
  killed.kill('SIGKILL');
  await killed;
  const served = join(`${laptop.home}-a`, 'fleet');
  const runsDir = join(served, readdirSync(served)[0], 'runs');
  const [left] = StoredRun.all(runsDir);
  const { machine } = listRunningAgents(left.journal.state)[0];

  await withEnvironment({ env: { ...laptop.env, RALPH_HOME: `${laptop.home}-a` } }, async () => {
    const { services: other } = await openRun();
    giveUpAgent(other, 'T1', machine);
    await other.backend.push();
    const restarted = await FleetRun.open(left, { ...config, machine, runsDir, clone: left.manifest.root });
    restarted.rejoinAgents();
    await restarted.services.singleFlight.drain();
    for (const { repository } of [other, restarted.services]) repository.close();
  });
  const saved = git(fleet.origin, 'for-each-ref', '--format=%(refname)', left.ref('attempts'));
  expect(git(fleet.origin, 'show', `${saved}:T1.txt`)).toBe('T1');
});
