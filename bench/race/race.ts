// Agents and checks only sleep, so heats run at the same time. Two limits keep them from competing for the processor.
import { Mutex, Semaphore } from 'async-mutex';
import { installPeers, type Contestant } from './contestants.js';
import { runHeat, type Result } from './heat.js';
import type { Input } from './inputs.js';

export interface Race {
  input: Input;
  ours: Result;
  peers: Result[];
  /** The time of the fastest correct peer, over ours. */
  speedUp: number;
}

/** Start-up is the busiest part of a heat, so each has the gate to itself for this long. */
const GATE_MS = 2000;
const gate = new Mutex();
/** Ours does the most work for each task, and all its runs share one Temporal server. */
const ourPlaces = new Semaphore(3);

export async function race(input: Input, contestant: Contestant, rivals: Contestant[]): Promise<Race> {
  await installPeers();
  const [ours, peers] = await Promise.all([
    ourPlaces.runExclusive(() => throughGate(contestant, input)),
    Promise.all(rivals.map((rival) => throughGate(rival, input))),
  ]);
  const times = peers.flatMap(({ seconds, fault }) => (fault ? [] : [seconds]));
  if (!times.length) throw new Error(`No peer was correct on "${input.name}".`);
  return { input, ours: correct(ours), peers, speedUp: Math.min(...times) / ours.seconds };
}

export function correct(result: Result): Result {
  if (result.fault) throw new Error(`${result.name} was wrong: ${result.fault}.`);
  return result;
}

async function throughGate(contestant: Contestant, input: Input): Promise<Result> {
  const release = await gate.acquire();
  setTimeout(release, GATE_MS);
  return runHeat(contestant, input);
}
