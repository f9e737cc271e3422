// Conditions that suit the loop less, on three of the graphs, against the one peer that is correct in parallel.
import { median } from '../measure.js';
import type { Row } from '../row.js';
import { OURS, ralphTui, type Contestant } from './contestants.js';
import { asRatio, inSeconds, sum } from './figures.js';
import { graph, withFailures, type Input } from './inputs.js';
import { race, type Race } from './race.js';

const GRAPH_SIZES = [27, 20, 13];

export async function raceVariants(): Promise<Row[]> {
  const [failing, checkedTwice, shortChecks] = await Promise.all([
    raceAll(OURS, (input) => withFailures(input, 1 / 5)),
    raceAll({ ...OURS, habits: { ...OURS.habits, checks: true } }, (input) => input),
    raceAll(OURS, (input) => ({ ...input, checkSeconds: input.checkSeconds / 2 })),
  ]);
  return [
    rowOf('Checks half as long as agents', shortChecks),
    rowOf('Our agent runs the checks as well', checkedTwice),
    rowOf('One attempt in five fails', failing),
    wasteOf(failing),
  ];
}

const raceAll = (ours: Contestant, vary: (input: Input) => Input): Promise<Race[]> =>
  Promise.all(GRAPH_SIZES.map((size) => race(vary(graph(size)), ours, [ralphTui('parallel')])));

function rowOf(name: string, races: Race[]): Row {
  const each = races.map(({ input, speedUp }) => `${asRatio(speedUp)} on ${input.tasks.length} tasks`);
  return {
    name: `${name}: median speed-up over ralph-tui`,
    value: `${asRatio(median(races.map(({ speedUp }) => speedUp)))} (${each.toReversed().join(', ')})`,
  };
}

/** Waste is every attempt beyond those that a task's own failures call for. */
function wasteOf(races: Race[]): Row {
  const tasks = races.flatMap(({ input, ours }) =>
    input.tasks.map((task) => ({ ...task, attempts: ours.attempts.filter((id) => id === task.id).length })),
  );
  const spent = sum(tasks.map(({ seconds, attempts }) => seconds * attempts));
  const wasted = sum(tasks.map(({ seconds, attempts, failures }) => seconds * (attempts - failures - 1)));
  const failed = `${sum(tasks.map(({ failures }) => failures))} of ${sum(tasks.map(({ attempts }) => attempts))}`;
  return {
    name: 'One attempt in five fails: agent time that speculation wasted',
    value: `${inSeconds(wasted)} of ${inSeconds(spent)} (${failed} attempts failed)`,
  };
}
