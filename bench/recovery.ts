// How soon work starts, stops and carries on.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { HONEST, planOf, Project, until } from '../tests/support/project.js';
import { agentThat, pauseAt } from '../tests/support/scripts.js';
import { atMost, medianOf, succeed } from './measure.js';
import type { Row } from './row.js';

const TRIALS = 5;

/** Seconds from `begun` until the latest agent process began. */
const secondsUntilAgent = (project: Project, begun: number): number =>
  (statSync(join(project.notes, 'calls')).mtimeMs - begun) / 1000;

async function withProject(ownServer: boolean, trial: (project: Project) => Promise<number>): Promise<number> {
  const project = new Project({ 'prd.json': planOf(1) }, { ownServer });
  try {
    return await trial(project);
  } finally {
    if (ownServer) await project.cli(['server', 'stop']);
  }
}

async function firstAgent(project: Project): Promise<number> {
  const begun = Date.now();
  await succeed(project.start(HONEST));
  return secondsUntilAgent(project, begun);
}

/** The agent dies with the worker, so that the time runs until new work has begun. */
async function resumed(project: Project, killsServer: boolean): Promise<number> {
  const running = project.start(agentThat({ 'T1:1': `${pauseAt('work')}; ${HONEST}` }));
  const agent = Number(await until(() => project.note('at-work')));
  const { pid: server } = JSON.parse((await project.cli(['server', 'status', '--json'])).stdout) as { pid: number };
  for (const pid of [running.pid, agent, ...(killsServer ? [server] : [])]) process.kill(Number(pid), 'SIGKILL');
  await running;
  project.leaveNote('go');
  const begun = Date.now();
  await succeed(project.cli(['resume']));
  return secondsUntilAgent(project, begun);
}

async function stopped(project: Project): Promise<number> {
  const running = project.start(`trap '' TERM; ${pauseAt('work')}`);
  await until(() => project.note('at-work'));
  const begun = Date.now();
  await succeed(project.cli(['stop']));
  const seconds = (Date.now() - begun) / 1000;
  await running;
  return seconds;
}

export async function benchRecovery(): Promise<Row[]> {
  const row = async (
    name: string,
    limit: number,
    ownServer: boolean,
    trial: (project: Project) => Promise<number>,
  ): Promise<Row> => atMost(name, await medianOf(TRIALS, () => withProject(ownServer, trial)), limit, ' s', 2);
  return [
    await row('The first agent starts', 1.5, false, firstAgent),
    await row('The first agent starts, with a new server', 3, true, firstAgent),
    await row('Work resumes after kill -9', 2, true, (project) => resumed(project, false)),
    await row('Work resumes after kill -9 of the server too', 5, true, (project) => resumed(project, true)),
    await row('`stop` ends an agent that ignores SIGTERM', 3, false, stopped),
  ];
}
