// npm run test:netns (Linux, root): three machines finish 30 tasks, while one is lost and one is cut off for a time.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import getPort from 'get-port';
import which from 'which';
import { Fleet } from '../support/fleet.js';
import { ownTemporal } from '../support/own-temporal.js';
import { CLI, planOf, until } from '../support/project.js';
import { Machine } from './network.js';

const TASKS = 30;
const CUT_OFF_MS = 20_000;
const AGENT = 'echo "$MACHINE $RALPH_TASK_ID" >> "$NOTES/calls"; sleep 3; echo "$MACHINE" > "$RALPH_TASK_ID.txt"';
const CHECK = 'git rev-parse HEAD >> "$NOTES/passed"';

const stopTemporal = await ownTemporal();
const { laptop, origin } = new Fleet({ 'prd.json': planOf(TASKS) });
const temporalPort = Number(process.env.RALPH_TEST_TEMPORAL_ADDRESS?.split(':')[1]);
const gitPort = await getPort({ host: '127.0.0.1' });
const daemonFlags = ['--export-all', '--enable=receive-pack', '--listen=127.0.0.1', `--port=${gitPort}`];
const daemon = execa(`${laptop.git('--exec-path')}/git-daemon`, daemonFlags, { reject: false, stdio: 'ignore' });
const machines = [new Machine(1), new Machine(2), new Machine(3)] as const;
const callsOf = ({ name }: Machine): number => laptop.calls().filter((call) => call.startsWith(`${name} `)).length;

try {
  for (const machine of machines) {
    await machine.create();
    for (const port of [temporalPort, gitPort]) await machine.relay(port);
    const { name, gateway } = machine;
    const env = {
      ...laptop.env,
      MACHINE: name,
      RALPH_HOME: join(laptop.notes, name),
      TEMPORAL_ADDRESS: `${gateway}:${temporalPort}`,
    };
    const worker = [
      process.execPath,
      CLI,
      'worker',
      '--repo',
      `git://${gateway}:${gitPort}${origin}`,
      '--agent-cmd',
      AGENT,
      '--check',
      CHECK,
    ];
    void execa(which.sync('ip'), ['netns', 'exec', name, ...worker], {
      env,
      extendEnv: false,
      reject: false,
      stdio: 'inherit',
    });
  }
  const [, lost, cutOff] = machines;
  const running = laptop.cli(['start', '--fleet', '--independent', '--attempts', '1']);
  await until(() => callsOf(lost) >= 2);
  await lost.powerOff();
  const before = callsOf(cutOff);
  await until(() => callsOf(cutOff) > before);
  await cutOff.setLink('down');
  await sleep(CUT_OFF_MS);
  await cutOff.setLink('up');
  const whenBack = callsOf(cutOff);

  const { exitCode, all } = await running;
  assert.equal(exitCode, 0, all);
  assert.deepEqual(laptop.landed().sort(), Array.from({ length: TASKS }, (_, index) => `T${index + 1}`).sort());
  for (const commit of laptop.git('rev-list', 'main..').split('\n')) assert.ok(laptop.note('passed').includes(commit));
  assert.ok(callsOf(cutOff) > whenBack, 'The machine that came back did no more work.');
  console.log(
    `${TASKS} tasks landed once each. Agents by machine: ${machines.map(callsOf).join(', ')}.\n1 passed, 0 failed`,
  );
} finally {
  await Promise.all(machines.map((machine) => machine.remove()));
  daemon.kill();
  await stopTemporal();
}
