// The built-in agent's own time per step, beside Pi's: from a reply of the scripted model to the next request.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { execa } from 'execa';
import { CLIS, environmentFor } from '../tests/real-agents/clis.js';
import { installAgents } from '../tests/real-agents/install.js';
import { startModelServer, type Reply, type ToolCall } from '../tests/support/model-server.js';
import { Project } from '../tests/support/project.js';
import { atMost, median, succeed } from './measure.js';
import type { Row } from './row.js';

const [EARLY, LATE] = [10, 500];
/** A figure is the median of the steps this near. */
const SPREAD = 9;
const STEPS = LATE + SPREAD;
const REQUEST_START = 'http.server.request.start';
const FILES = { 'note.txt': 'One line of a small file.\n'.repeat(4) };

/** Has the agent read a file, step after step. Gives its milliseconds per step, early and late. */
async function timeSteps(
  read: ToolCall,
  finish: Reply,
  run: (url: string) => Promise<unknown>,
): Promise<[number, number]> {
  const asked: number[] = [];
  const answered: number[] = [];
  const onRequest = (): void => void asked.push(performance.now());
  const server = await startModelServer(() => {
    // The script's own reading of an ever longer request is not the agent's time.
    answered.push(performance.now());
    return answered.length > STEPS ? finish : { calls: [read] };
  });
  subscribe(REQUEST_START, onRequest);
  try {
    await run(server.url);
  } finally {
    unsubscribe(REQUEST_START, onRequest);
    await server.close();
  }
  if (asked.length !== STEPS + 1) throw new Error(`The agent made ${asked.length} requests, and not ${STEPS + 1}.`);
  if (!server.requests.at(-1)?.latest.includes('One line')) throw new Error('The agent did not read the file.');
  const gaps = asked.slice(1).map((time, step) => time - (answered[step] ?? NaN));
  const near = (step: number): number => median(gaps.slice(step - 1 - SPREAD, step + SPREAD));
  return [near(EARLY), near(LATE)];
}

function timeBuiltin(): Promise<[number, number]> {
  const finish = { calls: [{ name: 'declare_done', input: { summary: 'Read.' } }] };
  return timeSteps({ name: 'read_file', input: { path: 'note.txt' } }, finish, (url) => {
    const model = ['--base-url', `${url}/v1`, '--model', 'open-model'];
    return succeed(new Project(FILES).cli(['agent', '--json', ...model, '--max-turns', `${STEPS + 1}`, 'Read.']));
  });
}

async function timePi(): Promise<[number, number]> {
  process.env.RALPH_TEST_AGENTS = await installAgents();
  const pi = CLIS.find(({ tool }) => tool === 'pi');
  if (!pi?.model) throw new Error('Pi is not among the pinned CLIs.');
  const args = ['-p', '--mode', 'json', '--model', pi.model];
  return timeSteps(pi.read('note.txt'), { text: 'Read.' }, (url) =>
    execa('pi', args, { cwd: new Project(FILES).root, env: environmentFor(pi, url), extendEnv: false, input: 'Read.' }),
  );
}

export async function benchBuiltin(): Promise<Row[]> {
  const [early, late] = await timeBuiltin();
  const [piEarly, piLate] = await timePi();
  return [
    atMost(`The built-in agent's own time at step ${EARLY}`, early, 60, ' ms'),
    atMost(`The built-in agent's own time at step ${LATE}`, late, 60, ' ms'),
    atMost(`Step ${LATE} against step ${EARLY}`, late / early, 1.2, 'x', 2),
    { name: `Pi on the same script, at step ${EARLY}`, value: `${piEarly.toFixed(0)} ms` },
    { name: `Pi on the same script, at step ${LATE}`, value: `${piLate.toFixed(0)} ms` },
  ];
}
