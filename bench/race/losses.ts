// Where the peers are ahead. These heats keep the processor busy, so they run one at a time.
import { execa } from 'execa';
import type { ServerRecord } from '../../src/temporal/dev-server/files.js';
import { readRecord } from '../../src/lib/files.js';
import { median } from '../measure.js';
import type { Row } from '../row.js';
import { installPeers, OURS, ralphTui, ralphy, type Contestant } from './contestants.js';
import { inSeconds, sum } from './figures.js';
import { runHeat, type Result } from './heat.js';
import { chain, evenly } from './inputs.js';
import { correct } from './race.js';

const TASKS = 20;
const ROUNDS = 3;
const SAMPLE_MS = 100;

export async function raceLosses(): Promise<Row[]> {
  await installPeers();
  const measured: { name: string; results: Result[]; megabytes: number }[] = [];
  for (const contestant of [OURS, ralphTui('serial'), ralphy('serial')]) {
    const results: Result[] = [];
    while (results.length < ROUNDS) results.push(correct(await runHeat(contestant, evenly(chain(TASKS), 0))));
    measured.push({ name: contestant.name, results, megabytes: await peakMegabytes(contestant) });
  }
  const row = (name: string, figureOf: (tool: (typeof measured)[number]) => string): Row => ({
    name,
    value: measured.map((tool) => `${tool.name} ${figureOf(tool)}`).join(', '),
  });
  return [
    row('Until the first agent starts (Temporal is already running)', ({ results }) =>
      inSeconds(median(results.map(({ firstAgentSeconds }) => firstAgentSeconds))),
    ),
    row(`${TASKS} instant tasks`, ({ results }) => inSeconds(median(results.map(({ seconds }) => seconds)))),
    row('Peak memory', ({ megabytes }) => `${Math.round(megabytes)} MB`),
    { name: 'The Temporal server besides, after the runs so far', value: `${Math.round(await serverMegabytes())} MB` },
  ];
}

/** In a heat of its own, because sampling takes time, and with tasks that last long enough to be sampled. */
async function peakMegabytes(contestant: Contestant): Promise<number> {
  const samples: Promise<number>[] = [];
  let timer: NodeJS.Timeout | undefined;
  await runHeat(contestant, evenly(chain(TASKS), SAMPLE_MS / 1000), (pid) => {
    timer = setInterval(() => samples.push(treeMegabytes(pid)), SAMPLE_MS);
  }).finally(() => clearInterval(timer));
  return Math.max(...(await Promise.all(samples)));
}

function serverMegabytes(): Promise<number> {
  const server = readRecord<ServerRecord>(`${process.env.RALPH_TEST_ROOT}/shared-server/server/server.json`);
  if (!server) throw new Error('The Temporal server is not running.');
  return treeMegabytes(server.process.pid);
}

/** The resident memory of a process and its descendants. */
async function treeMegabytes(root: number): Promise<number> {
  const { stdout } = await execa({ lines: true })`ps -A -o pid= -o ppid= -o rss=`;
  const table = stdout.map((line) => line.trim().split(/\s+/).map(Number));
  const kilobytesOf = ([pid, , own = 0]: number[]): number =>
    own + sum(table.filter(([, parent]) => parent === pid).map(kilobytesOf));
  return sum(table.filter(([pid]) => pid === root).map(kilobytesOf)) / 1024;
}
