import { Fleet } from '../tests/support/fleet.js';
import { HONEST, planOf, until } from '../tests/support/project.js';
import { succeed, timesOf } from './measure.js';
import type { Row } from './row.js';

const TASKS = 24;

/** From `start --fleet` to its exit, with the workers polling already. */
async function fleetRun(
  workers: number,
  agentSeconds: number,
  lanes = 1,
): Promise<{ seconds: number; landings: number[] }> {
  const fleet = new Fleet({ 'prd.json': planOf(TASKS) });
  try {
    for (let number = 0; number < workers; number++) {
      let output = '';
      const worker = fleet.worker(`w${number}`, `sleep ${agentSeconds}; ${HONEST}`, [
        '--check',
        'true',
        '--lanes',
        String(lanes),
      ]);
      worker.stdout.on('data', (chunk) => (output += String(chunk)));
      await until(() => output.includes('Serving'));
    }
    const begun = Date.now();
    await succeed(fleet.laptop.cli(['start', '--fleet', '--independent']));
    if (new Set(fleet.landed()).size !== TASKS) throw new Error('A task did not land.');
    return { seconds: (Date.now() - begun) / 1000, landings: timesOf(fleet.laptop, 'landed').sort((a, b) => a - b) };
  } finally {
    await fleet.close();
  }
}

export async function benchFleet(): Promise<Row[]> {
  const [one, four, instant] = [await fleetRun(1, 5), await fleetRun(4, 5), await fleetRun(2, 0, 4)];
  const speedUp = one.seconds / four.seconds;
  const { landings } = instant;
  const perLanding = ((landings.at(-1) ?? NaN) - (landings[0] ?? NaN)) / (TASKS - 1);
  return [
    {
      name: `Four workers against one, ${TASKS} agents of 5 s`,
      value: `${speedUp.toFixed(2)}x (${four.seconds.toFixed(1)} s against ${one.seconds.toFixed(1)} s)`,
      target: 'at least 3.4x',
      met: speedUp >= 3.4,
    },
    { name: 'A fleet with instant agents lands a task every', value: `${perLanding.toFixed(0)} ms` },
  ];
}
