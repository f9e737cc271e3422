import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { SigningKey } from '../../../src/run/fleet/messages.js';
import { CredentialsRefused } from '../../../src/run/fleet/remote.js';
import { OPEN_ID_PREFIX } from '../../../src/run/fleet/shared-entry.js';
import { LOG_SIGNAL } from '../../../src/temporal/message-logs.js';
import { seeded } from '../../support/random.js';
import { historyText } from '../../support/temporal.js';
import { job, outline, planRead, RUN_STARTED } from '../events.js';
import { client, ENDED, git, listEvents, listGuidance, SharedRun, steer } from './support.js';

// The races differ from run to run. RALPH_TEST_SEEDS=50 tries more commands.
const SEEDS = Array.from({ length: Number(process.env.RALPH_TEST_SEEDS ?? 1) }, (_, seed) => seed);

test.each(SEEDS)('machines that steer at once end in one state, with each event once (seed %i)', async (seed) => {
  // So small a log is closed and stored several times while they race.
  const shared = new SharedRun(12);
  const machines = [
    await shared.begin(),
    shared.join('clone'),
    shared.join('offline', { hasTemporal: false }),
    ...['a', 'b'].map((name) => shared.join(name, { isWorker: true })),
  ];
  const ROUNDS = 6;
  await Promise.all(
    machines.map(async (machine, number) => {
      const random = seeded(`${seed} ${number}`);
      const pick = (choices) => choices[Math.floor(random() * choices.length)];
      for (let round = 0; round < ROUNDS; round++) {
        const task = pick(['A', 'B']);
        const command = { type: pick(['skipped', 'retried', 'approved', 'paused', 'resumed']), task };
        const events = [command, steer(`${number}.${round}`)];
        if (number < 3) await machine.sync.send(...events);
        else {
          machine.run.journal.append(...pick([[], job(round + 1, task).fail()]), ...events);
          if (random() < 0.3) machines[number] = machine = machine.restart();
          await machine.sync.sync();
        }
      }
    }),
  );

  const online = [machines[3], machines[4], machines[0], machines[1], shared.join('late')];
  await online[0].sync.mirror.fetchIfChanged();
  for (const { sync } of online) await sync.sync();
  for (const machine of online) {
    expect(listEvents(machine)).toEqual(listEvents(online[0]));
    expect(machine.run.journal.state).toEqual(online[0].run.journal.state);
  }
  for (const number of machines.keys()) {
    const own = listGuidance(online[0]).filter((text) => text.startsWith(`${number}.`));
    expect(own).toEqual(Array.from({ length: ROUNDS }, (_, round) => `${number}.${round}`));
  }
  expect(Number(git(shared.origin, 'rev-list', '--count', `refs/ralph/${shared.id}/segments`))).toBeGreaterThan(1);
});

test('of two machines that start an agent on one task, the first in the journal holds, whatever their clocks say', async () => {
  const shared = new SharedRun();
  await shared.begin();
  const [early, late] = ['early', 'late'].map((name) => shared.join(name, { isWorker: true }));
  early.run.journal.append({ ...job().start(), job: '1-early' });
  late.run.journal.append({ ...job().start(), job: '1-late' });
  for (const { sync } of [early, late, early]) await sync.sync();
  expect([early, late].map(({ run }) => run.journal.state.records.get('A').job)).toEqual(['1-early', '1-early']);
});

test('Temporal shows no guidance, and a message counts only if its signer has pushed a key', async () => {
  const shared = new SharedRun();
  const laptop = await shared.begin();
  await laptop.sync.send(steer('Use tabs'));
  expect(await historyText(client, shared.logName)).not.toContain('Use tabs');

  // This sender can read the remote, and so has the secret.
  const { secret } = JSON.parse(git(shared.origin, 'show', `refs/ralph/${shared.id}/segments:segment.json`));
  const handle = client.workflow.getHandle(shared.logName);
  const { runId: execution } = await handle.describe();
  const entries = (text) => [{ id: text, machine: 'x', tails: {}, events: [{ ...steer(text), at: 1 }] }];
  const stranger = new SigningKey(join(shared.folder, 'stranger.json'));
  const known = new SigningKey(laptop.run.path('signing-key.json'));
  for (const message of [
    undefined,
    entries('plain'),
    stranger.seal(entries('unknown key'), { secret, execution }),
    { ...stranger.seal(entries('borrowed name'), { secret, execution }), signer: known.name },
    known.seal(entries('another execution'), { secret, execution: 'other' }),
    known.seal(entries('Be brief'), { secret, execution }),
    known.seal(entries('Be brief'), { secret, execution }),
  ])
    await handle.signal(LOG_SIGNAL, message);
  const worker = shared.join('worker', { isWorker: true });
  await worker.sync.sync();
  expect(listGuidance(worker)).toEqual(['Use tabs', 'Be brief']);
});

test('a sender with no key can neither plant a log for an agent to read nor take the place of a command', async () => {
  const shared = new SharedRun();
  await shared.begin();
  const offline = shared.join('offline', { hasTemporal: false });
  await offline.sync.send(steer('Use tabs'));
  const left = git(shared.origin, 'for-each-ref', '--format=%(contents)', `refs/ralph/${shared.id}/inbox`);

  const { secret } = JSON.parse(git(shared.origin, 'show', `refs/ralph/${shared.id}/segments:segment.json`));
  const handle = client.workflow.getHandle(shared.logName);
  const { runId: execution } = await handle.describe();
  const entries = [
    { id: JSON.parse(left).id, machine: 'x', tails: {}, events: [] },
    { id: `${OPEN_ID_PREFIX}1`, machine: 'x', tails: { 'logs/A/1.log': 'Planted' }, events: [] },
  ];
  const stranger = new SigningKey(join(shared.folder, 'stranger.json'));
  await handle.signal(LOG_SIGNAL, stranger.seal(entries, { secret, execution }));
  const worker = shared.join('worker', { isWorker: true });
  await worker.sync.sync();
  expect([listGuidance(worker), existsSync(worker.run.path('logs/A/1.log'))]).toEqual([['Use tabs'], false]);
});

test('a log that others have filled gets no further message, and is stored with what waited', async () => {
  const shared = new SharedRun(4);
  const laptop = await shared.begin();
  const full = client.workflow.getHandle(shared.logName);
  for (let count = 0; count < 3; count++) await full.signal(LOG_SIGNAL, 'noise');
  await laptop.sync.send(steer('Use tabs'));
  const { events } = await full.fetchHistory();
  expect(events.filter((event) => event.workflowExecutionSignaledEventAttributes)).toHaveLength(3);
  expect(listGuidance(laptop)).toEqual(['Use tabs']);
});

test("a worker whose push of the ended run's log failed stores it later, so the journal outlasts Temporal's retention", async () => {
  const shared = new SharedRun();
  await shared.begin();
  const worker = shared.join('worker', { isWorker: true });
  worker.run.journal.append(steer('Use tabs'));
  await worker.sync.sync();
  const { root } = worker.run.manifest;
  git(root, 'config', 'remote.origin.receivepack', 'echo "Permission denied (publickey)." >&2; false');
  worker.run.journal.append(ENDED);
  await expect(worker.sync.sync()).rejects.toThrow(CredentialsRefused);
  git(root, 'config', '--unset', 'remote.origin.receivepack');
  await worker.restart().sync.sync();

  const offline = shared.join('offline', { hasTemporal: false });
  await offline.sync.sync();
  expect(offline.run.journal.state.ending.kind).toBe('stopped');
});

test('once a machine has its key there, the journal moves with no word to the remote', async () => {
  const shared = new SharedRun();
  const [laptop, clone] = [await shared.begin(), shared.join('clone')];
  await clone.sync.sync();
  renameSync(shared.origin, `${shared.origin}.away`);
  await laptop.sync.send(steer('Use tabs'));
  const later = clone.restart();
  await later.sync.sync();
  expect(listGuidance(later)).toEqual(['Use tabs']);
});

test('a run that has ended leaves no workflow open, and is read and steered through the remote alone', async () => {
  const shared = new SharedRun();
  const laptop = await shared.begin();
  const log = client.workflow.getHandle(shared.logName);
  await laptop.sync.send(ENDED);
  expect((await log.describe()).status.name).toBe('TERMINATED');

  const offline = shared.join('offline', { hasTemporal: false });
  expect(await offline.sync.send(steer('Use tabs'))).toBe(true);
  await laptop.sync.send(RUN_STARTED);
  expect([offline.run.journal.state.ending.kind, laptop.run.journal.state.ending]).toEqual(['stopped', undefined]);
  expect(listGuidance(laptop)).toEqual(['Use tabs']);
});

test('when Temporal has lost the log, the machines put back what they had', async () => {
  const shared = new SharedRun();
  const [laptop, worker] = [await shared.begin(), shared.join('worker', { isWorker: true })];
  await laptop.sync.send(steer('one'));
  await worker.sync.sync();
  await laptop.sync.send(steer('two'));
  const workflowExecution = { workflowId: shared.logName };
  // A fresh execution under the same name is what a worker makes of a database that was emptied.
  await client.workflow.start('fleetJournal', {
    ...workflowExecution,
    taskQueue: 'none',
    workflowIdConflictPolicy: 'TERMINATE_EXISTING',
  });
  worker.run.journal.append(steer('three'));
  for (const { sync } of [worker, laptop, worker]) await sync.sync();
  expect([listGuidance(laptop), listGuidance(worker)]).toEqual(Array(2).fill(['one', 'three', 'two']));
});

test('a worker that may not push can say so, and nothing else', async () => {
  const shared = new SharedRun();
  const [laptop, worker] = [await shared.begin(), shared.join('worker', { isWorker: true })];
  const refuse = 'echo "Permission denied (publickey)." >&2; false';
  git(worker.run.manifest.root, 'config', 'remote.origin.receivepack', refuse);
  worker.run.journal.append(steer('Use tabs'));
  worker.run.journal.append({ type: 'worker-left', machine: 'worker', message: 'Refused.' });
  await expect(worker.sync.sync()).rejects.toThrow(CredentialsRefused);
  await laptop.sync.sync();
  expect([[...laptop.run.journal.state.workersOut], listGuidance(laptop)]).toEqual([[['worker', 'Refused.']], []]);
});

test('the journals that 0.1.0 kept for each machine become one, which replaces the copy of each', async () => {
  const shared = new SharedRun();
  const [a, b] = ['a', 'b'].map((name) => shared.join(name, { isWorker: true }));
  const { remote } = a.sync;
  const entry = (machine, index, clock, ...events) => ({
    ...{ machine, index, clock, tails: { 'logs/A/1.log': 'last words' } },
    events: events.map((event) => ({ ...event, at: 1 })),
  });
  const old = {
    a: [entry('a', 0, 0, RUN_STARTED, planRead(outline('A'))), entry('a', 1, 1, { type: 'skipped', task: 'A' })],
    b: [entry('b', 0, 1, { type: 'retried', task: 'A' })],
  };
  for (const [name, entries] of Object.entries(old))
    await remote.push(`${await remote.writeRecord(entries)}:${a.run.ref('journal', name)}`);
  await remote.push(`${shared.base}:${a.run.ref('manifest')}`);
  a.run.journal.appendEntries([...old.a, ...old.b].map(({ events }) => ({ events })));
  b.run.journal.appendEntries([old.a[0], ...old.b, old.a[1]].map(({ events }) => ({ events })));
  expect(a.run.journal.state).not.toEqual(b.run.journal.state);

  await Promise.all([a.sync.sync(), b.sync.sync()]);
  expect(listEvents(a)).toHaveLength(4);
  expect([listEvents(b), b.run.journal.state]).toEqual([listEvents(a), a.run.journal.state]);
  expect(existsSync(b.run.path('logs/A/1.log'))).toBe(true);
});
