// npm run chaos -- [--kills 500] [--seed 1] [--fleet]: kills at random moments, then holds each run to the promises.
import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { ownTemporal, useTemporalBinary } from '../support/own-temporal.js';
import { planOf, Project } from '../support/project.js';
import { seeded } from '../support/random.js';
import { RestartingFleet } from './fleet.js';
import { damageUnflushedFiles } from './power-cut.js';
import { brokenPromises } from './promises.js';
import { kill, type Kind } from './victims.js';

const TASKS = 12;
const KILLS_PER_ROUND = 15;

const SPARING: Record<string, Kind[]> = {
  worker: ['worker'],
  server: ['server'],
  git: ['git'],
  'worker and git': ['worker', 'git'],
  'worker and server': ['worker', 'server'],
};
const EVERYTHING: Kind[] = ['worker', 'server', 'agent', 'supervisor', 'git', 'check'];
const ANY: Record<string, Kind[]> = {
  ...SPARING,
  agent: ['agent'],
  check: ['check'],
  supervisor: ['supervisor'],
  everything: EVERYTHING,
  'power cut': EVERYTHING,
};
// A fleet's git commands and its server belong to other machines too, and `test:netns` cuts those off.
const IN_FLEET: Record<string, Kind[]> = {
  worker: ['worker'],
  agent: ['agent'],
  check: ['check'],
  supervisor: ['supervisor'],
  'all but git': ['worker', 'agent', 'supervisor', 'check'],
};

// Every fourth task fails its first attempt and has two in all, so a crash that spent one would fail the run.
// That attempt also leaves an ignored file, with which it would pass if the check could see it.
const AGENT = `
  exec 9>> "$NOTES/lane-$WORKER$RALPH_LANE"
  flock -n 9 || echo "$RALPH_LANE" >> "$NOTES/overlaps"
  file="$RALPH_TASK_ID.$(date +%s%N)"
  echo begun > "$file" && echo "$file" >> "$NOTES/wrote"
  sleep 0.3 9>&-
  if [ $((\${RALPH_TASK_ID#T} % 4)) = 0 ] && [ "$RALPH_ATTEMPT" = 1 ]; then state=bad; else state=good; fi
  [ $state = good ] || touch "$RALPH_TASK_ID.state.excuse"
  echo $state > "$RALPH_TASK_ID.state"`;
const TEST = `
  for file in *.state; do
    [ ! -e "$file" ] || [ -e "$file.excuse" ] || { read state < "$file"; [ "$state" = good ]; } || exit 1
  done`;
const CHECK = `
  sleep 0.15
  ${TEST}
  git rev-parse HEAD >> "$NOTES/passed"`;

const { values } = parseArgs({
  options: {
    kills: { type: 'string', default: '30' },
    seed: { type: 'string', default: '1' },
    fleet: { type: 'boolean' },
  },
});
// A fleet's worker takes longer to start, and what it had under way comes back only after a heartbeat's timeout.
const [LONGEST_LIFE_MS, ROUND_LIMIT_MS] = values.fleet ? [15_000, 600_000] : [1800, 180_000];
const random = seeded(Number(values.seed));
const tally = new Map<string, number>();
const killsSoFar = (): number => [...tally.values()].reduce((sum, count) => sum + count, 0);

async function playRound(lanes: number, sparedAgents: boolean): Promise<string[]> {
  const tasks = Array.from({ length: TASKS }, (_, index) => `T${index + 1}`);
  const dependencies = tasks.map(
    (id, place) => [id, { dependsOn: tasks.slice(0, place).filter(() => random() < 0.15) }] as const,
  );
  const files = {
    'prd.json': planOf(TASKS, Object.fromEntries(dependencies)),
    'staged.txt': 'old',
    '.gitignore': '*.excuse\n',
  };
  const fleet = values.fleet ? new RestartingFleet(files, AGENT, ['--check', CHECK, '--lanes', '2']) : undefined;
  const project = fleet?.fleet.laptop ?? new Project(files, { ownServer: true });
  project.write({ 'staged.txt': 'new', 'untracked.txt': 'new' });
  project.git('add', 'staged.txt');

  const [sparing, any] = fleet ? [{ worker: ['worker' as const] }, IN_FLEET] : [SPARING, ANY];
  const blows = Object.entries<Kind[]>(sparedAgents ? sparing : any);
  const lastKill = Math.min(Number(values.kills), killsSoFar() + KILLS_PER_ROUND);
  const deadline = Date.now() + ROUND_LIMIT_MS;
  let result;
  do {
    const flags = ['--parallel', String(lanes), '--attempts', '2', '--allow-dirty'];
    const running = fleet?.start(...flags) ?? project.start(AGENT, '--check', CHECK, ...flags);
    while (!(result = await Promise.race([running, sleep(random() * LONGEST_LIFE_MS)]))) {
      const [name = '', kinds = []] = blows[Math.floor(random() * blows.length)] ?? [];
      if (Date.now() > deadline) running.kill('SIGINT');
      else if (killsSoFar() < lastKill && kill(project, kinds)) {
        tally.set(name, (tally.get(name) ?? 0) + 1);
        if (name !== 'power cut') continue;
        while (kill(project, kinds)) await sleep(10);
        damageUnflushedFiles(project, random);
        result = await running;
        break;
      }
    }
    // A kill of git or the server before the run exists makes `start` give up, as a person would see it do.
  } while (result.signal === 'SIGKILL' || (result.exitCode && !project.calls().length && Date.now() < deadline));

  await fleet?.close();
  const broken = brokenPromises({ project, tasks, test: TEST, sparedAgents, exitCode: result.exitCode });
  if (!fleet) await project.cli(['server', 'stop']);
  if (broken.length) return [...broken, `See ${project.root} and ${project.notes}`, result.all.slice(-1500)];
  for (const folder of [dirname(project.root), project.notes]) rmSync(folder, { recursive: true });
  return [];
}

const stopTemporal = await (values.fleet ? ownTemporal() : useTemporalBinary());
const rounds = { passed: 0, failed: 0 };
for (let round = 0; killsSoFar() < Number(values.kills); round++) {
  const lanes = round % 2 ? 1 : 4;
  const broken = await playRound(lanes, round % 3 === 2);
  rounds[broken.length ? 'failed' : 'passed']++;
  console.log(
    `Round ${round + 1}, --parallel ${lanes}, ${killsSoFar()} kills so far: ${broken.join('\n  ') || 'every promise held'}`,
  );
}
console.log([...tally].map(([name, count]) => `${name}: ${count}`).join(', '));
console.log(`${rounds.passed} passed, ${rounds.failed} failed`);
await stopTemporal?.();
process.exitCode = rounds.failed ? 1 : 0;
