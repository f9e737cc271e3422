// The headline: the stories of real runs, with and without a declared order.
import { cpus } from 'node:os';
import { atMost, median } from '../measure.js';
import type { Row } from '../row.js';
import { installPeers, OURS, ralphTui, ralphy } from './contestants.js';
import { asRatio, inSeconds, sum } from './figures.js';
import { describe, runHeat, type Result } from './heat.js';
import { idealSeconds, serialSeconds } from './ideal.js';
import type { Input } from './inputs.js';
import { correct, findFastestCorrect, runOurs, runPeer } from './race.js';
import { readRealRuns, withoutOrder } from './real-inputs.js';

export interface RealOptions {
  /** Also runs ralph-tui and ralphy in each of their modes. */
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

export async function raceRealRuns({ peers, runs }: RealOptions): Promise<Row[]> {
  if (peers) await installPeers();
  const inputs = readRealRuns().slice(0, runs);
  const readLoad = watchProcessors();
  const [pairs, oneLane] = await Promise.all([
    Promise.all(inputs.map((input) => raceBothOrders(input, peers))),
    Promise.all(inputs.slice(0, ONE_LANE_RUNS).map((input) => race({ ...withoutOrder(input), lanes: 1 }, []))),
  ]);
  const load = readLoad();

  const [guessed, declared] = [pairs.map(([heat]) => heat), pairs.map(([, heat]) => heat)];
  const long = declared.filter(({ input }) => input.tasks.length > LONG_RUN);
  const agentTime = medianOf(guessed, ({ input, ours }) => ours.agentSeconds / serialSeconds(input));
  const prompts = [...guessed, ...declared].map(({ ours }) => ours.largestPromptBytes / 1000);
  return [
    ...summarize('No declared order, 4 lanes', guessed),
    atMost('No declared order: agent time against a serial loop', agentTime, 1.05, 'x', 3),
    ...summarize('The order declared, 4 lanes', declared),
    ...(long.length ? summarize(`The order declared, runs of over ${LONG_RUN} stories`, long) : []),
    ...summarizeOneLane(oneLane),
    atMost('The largest prompt', Math.max(...prompts), Number((RALPH_SH_KILOBYTES / 7).toFixed(1)), ' kB', 1),
    ...guessed.map((heat) => describeHeat('no order', heat)),
    ...declared.map((heat) => describeHeat('declared', heat)),
    await measureDisturbance(guessed, load),
  ];
}

/** A serial peer takes as long whether or not the order is declared, so it runs once for both. */
function raceBothOrders(declared: Input, withPeers: boolean): Promise<[Heat, Heat]> {
  const hidden = withoutOrder(declared);
  const startPeers = (mode: 'serial' | 'parallel', input: Input): Promise<Result>[] =>
    withPeers ? [runPeer(ralphTui(mode), input), runPeer(ralphy(mode), input)] : [];
  const serial = startPeers('serial', hidden);
  const raceOn = (input: Input): Promise<Heat> => race(input, [...serial, ...startPeers('parallel', input)]);
  return Promise.all([raceOn(hidden), raceOn(declared)]);
}

async function race(input: Input, rivals: Promise<Result>[]): Promise<Heat> {
  const [ours, peers] = await Promise.all([runOurs(input), Promise.all(rivals)]);
  return { input, ours, peers };
}

const medianOf = (heats: Heat[], figure: (heat: Heat) => number): number => median(heats.map(figure));

function summarize(name: string, heats: Heat[]): Row[] {
  // Plans are either nearly chains or quite wide, so a median alone would say little.
  const describeSpeed = (theirs: (heat: Heat) => number): string => {
    const ratios = heats.map((heat) => theirs(heat) / heat.ours.seconds);
    const inAll = sum(heats.map(theirs)) / sum(heats.map(({ ours }) => ours.seconds));
    return `${asRatio(median(ratios))} (from ${asRatio(Math.min(...ratios))} to ${asRatio(Math.max(...ratios))}; ${asRatio(inAll)} over all runs together)`;
  };
  const overIdeal = medianOf(heats, ({ input, ours }) => ours.seconds / idealSeconds(input));
  const atBest = medianOf(heats, ({ input }) => serialSeconds(input) / idealSeconds(input));
  const rows = [
    {
      name: `${name}: speed against a serial loop that checks nothing`,
      value: `${describeSpeed(({ input }) => serialSeconds(input))}; the ideal schedule gives ${asRatio(atBest)}`,
    },
    atMost(`${name}: time against the ideal schedule`, overIdeal, 1.1, 'x', 3),
  ];
  if (!heats[0]?.peers.length) return rows;
  const value = describeSpeed(({ input, peers }) => findFastestCorrect(input, peers));
  return [{ name: `${name}: speed against the fastest correct peer`, value }, ...rows];
}

function summarizeOneLane(heats: Heat[]): Row[] {
  const checkedSeconds = (input: Input): number => serialSeconds(input) + input.tasks.length * input.checkSeconds;
  const speed = medianOf(heats, ({ input, ours }) => serialSeconds(input) / ours.seconds);
  const atBest = medianOf(heats, ({ input }) => serialSeconds(input) / checkedSeconds(input));
  const own = medianOf(heats, ({ input, ours }) => (ours.seconds - checkedSeconds(input)) / input.tasks.length);
  return [
    {
      name: `One lane, ${heats.length} runs: speed against a serial loop that checks nothing`,
      value: `${asRatio(speed)}; the checks alone leave ${asRatio(atBest)}`,
      target: 'at least 0.92x',
      met: speed >= 0.92,
    },
    { name: "One lane: the loop's own time for each story, with the run's start and end", value: inSeconds(own) },
  ];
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
