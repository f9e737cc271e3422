// Races on made-up plans.
import { median } from '../measure.js';
import type { Row } from '../row.js';
import { installPeers, OURS, ralphTui, ralphy } from './contestants.js';
import { asRatio, inSeconds } from './figures.js';
import { describe, runHeat } from './heat.js';
import { idealSeconds, lowerBoundSeconds } from './ideal.js';
import { graph, independent, type Input } from './inputs.js';
import { correct, findFastestCorrect, runOurs, runPeer } from './race.js';

/** Largest first, because the slowest heat decides how long the whole takes. */
const GRAPH_SIZES = [30, 27, 23, 20, 17, 13, 10];
const WIDE_LANES = 32;
const WIDE_TASKS = 4 * WIDE_LANES;

/** Checks take as long as agents, and the order is declared. That suits the loop better than most real work does. */
export async function raceLongChecks(): Promise<Row[]> {
  await installPeers();
  const rivals = [ralphy('serial'), ralphTui('parallel'), ralphy('parallel')];
  const races = await Promise.all(
    GRAPH_SIZES.map(graph).map(async (input) => {
      const [ours, peers] = await Promise.all([
        runOurs(input),
        Promise.all(rivals.map((rival) => runPeer(rival, input))),
      ]);
      return {
        speedUp: findFastestCorrect(input, peers) / ours.seconds,
        overIdeal: ours.seconds / idealSeconds(input),
      };
    }),
  );
  const speedUp = median(races.map((race) => race.speedUp));
  return [
    {
      name: 'Checks as long as agents: speed against the fastest correct peer',
      value: `${asRatio(speedUp)}, in ${asRatio(median(races.map(({ overIdeal }) => overIdeal)))} the ideal time`,
      target: '2x, and no less than 1.8x',
      met: speedUp >= 1.8,
    },
  ];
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

const limitsOf = (input: Input): string =>
  `ideal ${inSeconds(idealSeconds(input))}, lower bound ${inSeconds(lowerBoundSeconds(input))}`;
