// A client of the Agent Client Protocol. The supervisor runs it as the agent's process: it starts the real agent, gives
// it one prompt and prints events, so such an agent is bounded, stopped and read like any other.
import { spawn } from 'node:child_process';
import { Readable, Writable } from 'node:stream';
import { text as readAll } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { ndJsonStream, RequestError } from '@agentclientprotocol/sdk/unstable';
import { messageOf } from '../../lib/errors.js';
import { TextTail } from '../output/transcript.js';
import { runTurn } from './turn.js';
import type { ClientEvent, ClientOptions } from './types.js';

const AUTHENTICATION_REQUIRED = -32000;
const LONGEST_EXIT_MS = 1000;

const options = JSON.parse(process.argv[2] ?? '') as ClientOptions;
const prompt = await readAll(process.stdin);
const print = (event: ClientEvent): void => void process.stdout.write(`${JSON.stringify(event)}\n`);

const [program, ...args] = options.argv;
const agent = spawn(program, args);
const errorOutput = new TextTail();
agent.stderr.setEncoding('utf8').on('data', (text: string) => {
  errorOutput.add(text);
  process.stderr.write(text);
});
const exit = new Promise<string>((resolve) => {
  agent.on('error', (error) => resolve(`could not be started (${error.message})`));
  agent.on('exit', (code, signal) => resolve(signal ? `was killed by ${signal}` : `exited with code ${code}`));
});
// The agent's last output may still be on its way, and something that it started may hold the pipes open.
const gone = exit.then(() => sleep(LONGEST_EXIT_MS)).then(() => Promise.reject(new Error('The agent has gone.')));

let hasSession = false;
try {
  const stream = ndJsonStream(Writable.toWeb(agent.stdin), Readable.toWeb(agent.stdout) as ReadableStream<Uint8Array>);
  await Promise.race([runTurn(stream, { ...options, prompt, print, onSession: () => (hasSession = true) }), gone]);
} catch (error) {
  print(error instanceof RequestError ? describeRefusal(error) : await describeBreak(error));
}

agent.kill();
await Promise.race([exit, sleep(LONGEST_EXIT_MS)]);
// The supervisor ends whatever is left.
process.stdout.write('', () => process.exit(0));

function describeRefusal({ code, message, data }: RequestError): ClientEvent {
  const details = data === undefined ? '' : `: ${typeof data === 'string' ? data : JSON.stringify(data)}`;
  return { type: 'error', message: message + details, status: code === AUTHENTICATION_REQUIRED ? 401 : undefined };
}

async function describeBreak(error: unknown): Promise<ClientEvent> {
  const how = await Promise.race([exit, sleep(LONGEST_EXIT_MS, `broke off (${messageOf(error)})`)]);
  const lastOutput = errorOutput.text ? `: ${errorOutput.text.slice(-500)}` : '.';
  // No task can be the cause before the prompt has been sent.
  const trouble = hasSession
    ? ({ kind: 'error', message: `The agent ${how} in the middle of its turn${lastOutput}` } as const)
    : ({ kind: 'fatal', message: `The agent ${how} before it opened an ACP session${lastOutput}` } as const);
  return { type: 'outcome', finalText: '', trouble };
}
