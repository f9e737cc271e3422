// Agents and checks only sleep, so heats run at the same time. These limits keep them from competing for the processor.
import { Mutex, Semaphore } from 'async-mutex';
import { OURS, type Contestant } from './contestants.js';
import { describe, runHeat, type Result } from './heat.js';
import { idealSeconds, serialSeconds } from './ideal.js';
import type { Input } from './inputs.js';

/** Start-up is the busiest part of a heat, so each has the gate to itself for this long. */
const GATE_MS = 2000;
const gate = new Mutex();
/** Ours does the most work for each task, and all its runs share one Temporal server. */
const ourPlaces = new Semaphore(Number(process.env.RACE_AT_ONCE ?? 3));
const peerPlaces = new Semaphore(12);

/** The longest heats go first, because they decide how long the whole takes. */
export const runOurs = async (input: Input): Promise<Result> =>
  correct(await ourPlaces.runExclusive(() => throughGate(OURS, input), 1, idealSeconds(input)));

export const runPeer = (peer: Contestant, input: Input): Promise<Result> =>
  peerPlaces.runExclusive(() => throughGate(peer, input), 1, serialSeconds(input));

/** In seconds. */
export function findFastestCorrect(input: Input, peers: Result[]): number {
  const times = peers.flatMap(({ seconds, fault }) => (fault ? [] : [seconds]));
  if (!times.length) throw new Error(`No peer was correct on "${input.name}".`);
  return Math.min(...times);
}

export function correct(result: Result): Result {
  if (result.fault) throw new Error(`${result.name} was wrong: ${result.fault}.`);
  return result;
}

async function throughGate(contestant: Contestant, input: Input): Promise<Result> {
  const release = await gate.acquire();
  setTimeout(release, GATE_MS);
  const result = await runHeat(contestant, input);
  const order = input.hiddenOrder ? 'no order' : 'declared';
  console.error(
    `${input.name} (${input.tasks.length} tasks, ${order}, --parallel ${input.lanes}): ${describe(result)}`,
  );
  return result;
}
