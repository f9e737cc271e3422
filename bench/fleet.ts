import { Fleet } from '../tests/support/fleet.js';
import { HONEST, planOf } from '../tests/support/project.js';
import { atMost, succeed, timesOf } from './measure.js';
import type { Row } from './row.js';

const TASKS = 24;
const WIDE = { tasks: 200, workers: 4, lanes: 50, agentSeconds: 600 };
/** What a run may push besides its tasks. */
const PUSHES_A_RUN = 8;

interface Shape {
  tasks: number;
  workers: number;
  lanes: number;
  agentSeconds: number;
}

interface Measured {
  seconds: number;
  pushes: number;
  /** The most agents that were at work at once. */
  peak: number;
  /** When each agent started and each task landed, in seconds from the start. */
  starts: number[];
  landings: number[];
}

/** From `start --fleet` to its exit, with the workers polling already. */
async function fleetRun({ tasks, workers, lanes, agentSeconds }: Shape): Promise<Measured> {
  const fleet = new Fleet({ 'prd.json': planOf(tasks) });
  try {
    const flags = ['--check', 'true', '--lanes', String(lanes), '--idle-timeout', '1h'];
    for (let number = 0; number < workers; number++)
      await fleet.serving(fleet.worker(`w${number}`, `sleep ${agentSeconds}; ${HONEST}`, flags));
    const begun = Date.now();
    const parallel = String(Math.max(16, workers * lanes));
    await succeed(fleet.laptop.cli(['start', '--fleet', '--independent', '--parallel', parallel]));
    const seconds = (Date.now() - begun) / 1000;
    if (new Set(fleet.landed()).size !== tasks) throw new Error('A task did not land.');
    if (fleet.laptop.calls().length !== tasks) throw new Error('An agent ran twice.');

    const [starts = [], ends = [], landings = []] = (['agent-started', 'agent-ended', 'landed'] as const).map((type) =>
      timesOf(fleet.laptop, type)
        .map((at) => (at - begun) / 1000)
        .sort((a, b) => a - b),
    );
    const peak = Math.max(...starts.map((at, earlier) => earlier + 1 - ends.filter((end) => end <= at).length));
    return { seconds, pushes: fleet.pushes().length, peak, starts, landings };
  } finally {
    await fleet.close();
  }
}

const meanGapMs = (times: number[]): string =>
  `${((((times.at(-1) ?? NaN) - (times[0] ?? NaN)) / (times.length - 1)) * 1000).toFixed(0)} ms`;

const countPushes = (name: string, tasks: number, { pushes }: Measured): Row => ({
  name,
  value: `${(pushes / tasks).toFixed(2)} (${pushes} for ${tasks} tasks)`,
  target: `at most 4 a task and ${PUSHES_A_RUN} for the run`,
  met: pushes <= 4 * tasks + PUSHES_A_RUN,
});

export async function benchWorkers(): Promise<Row[]> {
  const shape = { tasks: TASKS, lanes: 1, agentSeconds: 5 };
  const one = await fleetRun({ ...shape, workers: 1 });
  const four = await fleetRun({ ...shape, workers: 4 });
  const instant = await fleetRun({ tasks: TASKS, workers: 2, lanes: 4, agentSeconds: 0 });
  const speedUp = one.seconds / four.seconds;
  return [
    countPushes('Pushes a task, with one worker', TASKS, one),
    countPushes('Pushes a task, with four workers', TASKS, four),
    {
      name: `Four workers against one, ${TASKS} agents of 5 s`,
      value: `${speedUp.toFixed(2)}x (${four.seconds.toFixed(1)} s against ${one.seconds.toFixed(1)} s)`,
      target: 'at least 3.4x',
      met: speedUp >= 3.4,
    },
    { name: 'A fleet with instant agents lands a task every', value: meanGapMs(instant.landings) },
  ];
}

/** The ideal is the time of one agent. All of them end at about the same time, which is the queue's worst case. */
export async function benchManyLanes(shape = WIDE): Promise<Row[]> {
  const wide = await fleetRun(shape);
  const { tasks, agentSeconds } = shape;
  return [
    atMost(`${tasks} lanes of ${agentSeconds} s agents, against the ideal`, wide.seconds / agentSeconds, 1.25, 'x', 2),
    { name: 'Time beyond the ideal', value: `${(wide.seconds - agentSeconds).toFixed(0)} s` },
    { name: 'Agents at work at once', value: String(wide.peak), target: String(tasks), met: wide.peak === tasks },
    { name: 'An agent starts every', value: meanGapMs(wide.starts) },
    { name: 'A task lands every', value: meanGapMs(wide.landings) },
    countPushes(`Pushes a task, with ${tasks} lanes`, tasks, wide),
  ];
}

export const benchFleet = async (): Promise<Row[]> => [...(await benchWorkers()), ...(await benchManyLanes())];
