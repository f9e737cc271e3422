// The work that every tool is given. It follows from a task count alone, so there is no seed to choose.
import { seeded } from '../../tests/support/random.js';

export interface RaceTask {
  id: string;
  priority: number;
  /** One more than its deepest dependency's, from 0. */
  level: number;
  dependsOn: string[];
  /** What an agent says that it depends on, when it is asked. */
  guessed?: string[];
  /** What one attempt takes, without the check. */
  seconds: number;
}

export interface Input {
  name: string;
  /** Dependencies come first. */
  tasks: RaceTask[];
  lanes: number;
  /** The same for every task, as a project's test suite is. */
  checkSeconds: number;
  /** How many checks may run at once, where the default would hold back checks that only sleep. */
  checksAtOnce?: number;
  /** The plan does not declare its dependencies, and an agent takes this long to guess them. */
  hiddenOrder?: { answerSeconds: number };
}

type Random = () => number;
type Shape = Pick<RaceTask, 'level' | 'dependsOn'>[];

/** RACE_AGENT_SECONDS shortens a trial of the harness. Published figures leave it unset. */
const AGENT_SECONDS = Number(process.env.RACE_AGENT_SECONDS ?? 5);
/** Of the logarithm: nineteen tasks in twenty take between 0.33 and 2.4 times the mean. */
const TIME_SPREAD = 0.5;
export const LANES = 4;
/** An agent that lacks what its task depends on finds that out after this share of its time. */
export const SHARE_TO_NOTICE = 0.3;
/** All that ralph-tui accepts. They rise through the file, as in most real plans. */
const PRIORITIES = 5;

// From ten public plans with dependencies, of 9 to 33 tasks. At the median their depth is 0.41 of their task count,
// their widest level holds 0.43 of it, and a task has 1.14 dependencies. The spread matches their quartiles.
const DEPTH_SHARE = 0.41;
const WIDTH_SHARE = 0.43;
const SHAPE_SPREAD = 0.35;
const FURTHER_DEPENDENCY = 0.25;

export function graph(count: number): Input {
  const random = seeded(`graph ${count}`);
  const pick = (from: number, to: number): string => idAt(from + Math.floor(random() * (to - from)));
  const shape: Shape = [];
  let above = 0;
  for (const [level, size] of levelSizes(count, random).entries()) {
    const first = shape.length;
    while (shape.length < first + size) {
      const dependsOn = new Set(level ? [pick(above, first)] : []);
      while (level && random() < FURTHER_DEPENDENCY) dependsOn.add(pick(0, first));
      shape.push({ level, dependsOn: [...dependsOn] });
    }
    above = first;
  }
  return timed(`Graph of ${count}`, shape);
}

export const chain = (count: number): Input =>
  timed(
    `Chain of ${count}`,
    Array.from({ length: count }, (_, level) => ({ level, dependsOn: level ? [idAt(level - 1)] : [] })),
  );

export const independent = (count: number): Input =>
  timed(
    `${count} independent tasks`,
    Array.from({ length: count }, () => ({ level: 0, dependsOn: [] })),
  );

/** One lane, no check to speak of, and the same time for every task. */
export const evenly = (input: Input, seconds: number): Input => ({
  ...input,
  tasks: input.tasks.map((task) => ({ ...task, seconds })),
  lanes: 1,
  checkSeconds: 0,
});

/** Real plans are a narrow spine that fans out once. */
function levelSizes(count: number, random: Random): number[] {
  const share = (median: number): number => Math.round(count * median * logNormal(random, SHAPE_SPREAD));
  const depth = Math.max(2, Math.min(share(DEPTH_SHARE), count - 1));
  const width = Math.max(2, Math.min(share(WIDTH_SHARE), count - depth + 1));
  const others = Array.from({ length: count - width - (depth - 1) }, () => Math.floor(random() * (depth - 1)));
  const spine = Array.from({ length: depth - 1 }, (_, level) => 1 + others.filter((at) => at === level).length);
  return spine.toSpliced(Math.floor(random() * depth), 0, width);
}

/** The times are scaled so that their mean is exact. */
function timed(name: string, shape: Shape): Input {
  const random = seeded(`times ${name}`);
  const drawn = shape.map((node) => ({ node, weight: logNormal(random, TIME_SPREAD) }));
  const mean = drawn.reduce((total, { weight }) => total + weight, 0) / drawn.length;
  const tasks = drawn.map(({ node, weight }, place) => ({
    ...node,
    id: idAt(place),
    priority: priorityAt(place, shape.length),
    seconds: (AGENT_SECONDS * weight) / mean,
  }));
  return { name, tasks, lanes: LANES, checkSeconds: AGENT_SECONDS, checksAtOnce: shape.length };
}

export const idAt = (place: number): string => `T${place + 1}`;

export const priorityAt = (place: number, count: number): number => Math.floor((place * PRIORITIES) / count);

/** With a median of 1, by Box and Muller's method. */
const logNormal = (random: Random, spread: number): number =>
  Math.exp(spread * Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()));
