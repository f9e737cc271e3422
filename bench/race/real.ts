// The headline: the stories of real runs, with and without a declared order.
import { cpus } from 'node:os';
import { atMost, median } from '../measure.js';
import type { Row } from '../row.js';
import { installPeers, OURS, ralphTui, ralphy } from './contestants.js';
import { asRatio, inSeconds, sum } from './figures.js';
import { describe, runHeat, type Result } from './heat.js';
import { idealSeconds } from './ideal.js';
import type { Input } from './inputs.js';
import { correct, findFastestCorrect, runOurs, runPeer } from './race.js';
import { readRealRuns, withoutOrder } from './real-inputs.js';

export interface RealOptions {
  /** Also runs ralph-tui and ralphy in each of their modes, and every plan in one lane. */
  peers: boolean;
  /** Only this many of the runs, for a trial of the harness. */
  runs?: number;
}

interface Heat {
  input: Input;
  ours: Result;
  peers: Result[];
}

const LONG_RUN = 20;
const ONE_LANE_RUNS = 4;
/** The plan and progress.txt, which ralph.sh has each agent read, at the median of real stories. */
const RALPH_SH_KILOBYTES = 57;

/** One story after another, with no check and no time between them. */
const serialSeconds = ({ tasks }: Input): number => sum(tasks.map(({ seconds }) => seconds));

export async function raceRealRuns({ peers, runs }: RealOptions): Promise<Row[]> {
  if (peers) await installPeers();
  const inputs = readRealRuns().slice(0, runs);
  const readLoad = watchProcessors();
  const [guessed, declared, oneLane] = await Promise.all([
    runHeats(inputs.map(withoutOrder), peers),
    runHeats(inputs, peers),
    runHeats(
      inputs.slice(0, peers ? undefined : ONE_LANE_RUNS).map((input) => ({ ...withoutOrder(input), lanes: 1 })),
      false,
    ),
  ]);
  const load = readLoad();

  const long = declared.filter(({ input }) => input.tasks.length > LONG_RUN);
  const agentTime = medianOf(guessed, ({ input, ours }) => ours.agentSeconds / serialSeconds(input));
  const oneLaneSpeed = medianOf(oneLane, ({ input, ours }) => serialSeconds(input) / ours.seconds);
  const prompts = [...guessed, ...declared].map(({ ours }) => ours.largestPromptBytes / 1000);
  return [
    ...summarize('No declared order, 4 lanes', guessed),
    atMost('No declared order: agent time against a serial loop', agentTime, 1.05, 'x', 3),
    ...summarize('The order declared, 4 lanes', declared),
    ...(long.length ? summarize(`The order declared, runs of over ${LONG_RUN} stories`, long) : []),
    {
      name: `One lane, ${oneLane.length} runs: speed against a serial loop that checks nothing`,
      value: asRatio(oneLaneSpeed),
      target: 'at least 0.92x',
      met: oneLaneSpeed >= 0.92,
    },
    atMost('The largest prompt', Math.max(...prompts), Number((RALPH_SH_KILOBYTES / 7).toFixed(1)), ' kB', 1),
    ...guessed.map((heat) => describeHeat('no order', heat)),
    ...declared.map((heat) => describeHeat('declared', heat)),
    await measureDisturbance(guessed, load),
  ];
}

function runHeats(inputs: Input[], withPeers: boolean): Promise<Heat[]> {
  const rivals = withPeers ? [ralphTui('serial'), ralphTui('parallel'), ralphy('serial'), ralphy('parallel')] : [];
  return Promise.all(
    inputs.map(async (input) => {
      const [ours, peers] = await Promise.all([
        runOurs(input),
        Promise.all(rivals.map((rival) => runPeer(rival, input))),
      ]);
      return { input, ours, peers };
    }),
  );
}

const medianOf = (heats: Heat[], figure: (heat: Heat) => number): number => median(heats.map(figure));

function summarize(name: string, heats: Heat[]): Row[] {
  const overIdeal = medianOf(heats, ({ input, ours }) => ours.seconds / idealSeconds(input));
  const speedUp = medianOf(heats, ({ input, ours }) => serialSeconds(input) / ours.seconds);
  const atBest = medianOf(heats, ({ input }) => serialSeconds(input) / idealSeconds(input));
  const rows = [
    {
      name: `${name}: speed against a serial loop that checks nothing`,
      value: `${asRatio(speedUp)} (the ideal schedule gives ${asRatio(atBest)})`,
    },
    atMost(`${name}: time against the ideal schedule`, overIdeal, 1.1, 'x', 3),
  ];
  if (!heats[0]?.peers.length) return rows;
  const overPeers = medianOf(heats, ({ input, ours, peers }) => findFastestCorrect(input, peers) / ours.seconds);
  return [...rows, { name: `${name}: speed against the fastest correct peer`, value: asRatio(overPeers) }];
}

const describeHeat = (order: string, { input, ours, peers }: Heat): Row => ({
  name: `${input.name}, ${input.tasks.length} stories, ${order}`,
  value: `${[ours, ...peers].map(describe).join(', ')}; ideal ${inSeconds(idealSeconds(input))}, serial ${inSeconds(serialSeconds(input))}`,
});

/** Heats run side by side. This repeats the shortest on its own, to show what that has cost. */
async function measureDisturbance(heats: Heat[], load: number): Promise<Row> {
  const { input, ours } = heats.reduce((best, heat) => (heat.ours.seconds < best.ours.seconds ? heat : best));
  const alone = correct(await runHeat(OURS, input));
  return {
    name: `${input.name}, beside the other runs and alone`,
    value: `${inSeconds(ours.seconds)} and ${inSeconds(alone.seconds)}; the processors were ${Math.round(load * 100)}% busy`,
  };
}

/** Gives a function that tells for what share of the time since now the processors have been at work. */
function watchProcessors(): () => number {
  const read = (): { idle: number; all: number } => ({
    idle: sum(cpus().map(({ times }) => times.idle)),
    all: sum(cpus().flatMap(({ times }) => Object.values(times))),
  });
  const before = read();
  return () => {
    const { idle, all } = read();
    return 1 - (idle - before.idle) / (all - before.all);
  };
}
