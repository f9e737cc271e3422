// The races that have targets.
import { median } from '../measure.js';
import type { Row } from '../row.js';
import { OURS, ralphTui, ralphy } from './contestants.js';
import { asRatio, inSeconds } from './figures.js';
import { describe, runHeat } from './heat.js';
import { idealSeconds, lowerBoundSeconds } from './ideal.js';
import { chain, graph, independent, type Input } from './inputs.js';
import { correct, race, type Race } from './race.js';

/** Largest first, because the slowest heat decides how long the whole takes. */
const GRAPH_SIZES = [30, 27, 23, 20, 17, 13, 10];
const WIDE_LANES = 32;
const WIDE_TASKS = 4 * WIDE_LANES;

export async function raceGraphs(): Promise<Row[]> {
  const peers = [ralphy('serial'), ralphTui('parallel'), ralphy('parallel')];
  const races = await Promise.all(GRAPH_SIZES.map((size) => race(graph(size), OURS, peers)));
  const speedUp = median(races.map(({ speedUp }) => speedUp));
  const atBest = median(races.map(({ input, ours, speedUp }) => (speedUp * ours.seconds) / idealSeconds(input)));
  const overIdeal = median(races.map(({ input, ours }) => ours.seconds / idealSeconds(input)));
  const overBound = median(races.map(({ input, ours }) => ours.seconds / lowerBoundSeconds(input)));
  return [
    ...races.toReversed().map(rowOf),
    {
      name: 'Graphs: median speed-up over the fastest correct peer',
      value: `${asRatio(speedUp)} (the ideal schedule gives ${asRatio(atBest)})`,
      target: '2x, and no less than 1.8x',
      met: speedUp >= 1.8,
    },
    {
      name: 'Graphs: median time against the ideal schedule',
      value: `${asRatio(overIdeal)} (${asRatio(overBound)} the lower bound)`,
      target: '1.10x at most',
      met: overIdeal <= 1.1,
    },
  ];
}

/** A chain leaves the peers nothing to run side by side. */
export async function raceChain(): Promise<Row[]> {
  const result = await race(chain(20), OURS, [ralphTui('serial'), ralphy('serial')]);
  return [{ ...rowOf(result), name: result.input.name, target: '1.8x', met: result.speedUp >= 1.8 }];
}

/** This one keeps the processor busy: run nothing beside it. */
export async function raceWide(): Promise<Row[]> {
  const input = { ...independent(WIDE_TASKS), lanes: WIDE_LANES };
  const ours = correct(await runHeat(OURS, input));
  const overIdeal = ours.seconds / idealSeconds(input);
  return [
    {
      name: `${input.name} in ${input.lanes} lanes, against the ideal schedule`,
      value: `${asRatio(overIdeal)}: ${describe(ours)}; ${limitsOf(input)}`,
      target: '1.2x at most',
      met: overIdeal <= 1.2,
    },
  ];
}

const rowOf = ({ input, ours, peers, speedUp }: Race): Row => ({
  name: `${input.name}, ${Math.max(...input.tasks.map(({ level }) => level)) + 1} deep`,
  value: `${asRatio(speedUp)}: ${[ours, ...peers].map(describe).join(', ')}; ${limitsOf(input)}`,
});

const limitsOf = (input: Input): string =>
  `ideal ${inSeconds(idealSeconds(input))}, lower bound ${inSeconds(lowerBoundSeconds(input))}`;
