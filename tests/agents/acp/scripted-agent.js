// An ACP agent that plays the steps in $STEPS. It writes the wire format itself, so that it checks the SDK's use too.
import process from 'node:process';
import { createInterface } from 'node:readline';

const { steps = [], session = {}, end = { result: { stopReason: 'end_turn' } } } = JSON.parse(process.env.STEPS);
const sessionId = 'one';
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const update = (fields) => send({ method: 'session/update', params: { sessionId, update: fields } });
const say = (text) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
let onAnswer;

async function useTool(kind) {
  update({ sessionUpdate: 'tool_call', toolCallId: kind, title: `A call`, kind });
  const options = ['allow_always', 'allow_once', 'reject_once'].map((id) => ({ optionId: id, kind: id, name: id }));
  send({
    id: kind,
    method: 'session/request_permission',
    params: { sessionId, toolCall: { toolCallId: kind }, options },
  });
  const { outcome } = await new Promise((resolve) => (onAnswer = resolve));
  say(`${outcome.optionId}\n`);
}

async function play(id) {
  for (const step of steps) {
    if (typeof step === 'string') say(step);
    else if (step.tool) await useTool(step.tool);
    else if ('exit' in step) process.exit(step.exit);
    else update(step);
  }
  send({ id, ...end });
}

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (method === 'initialize') send({ id, result: { protocolVersion: 1 } });
  else if (method === 'session/new')
    send(session.error ? { id, ...session } : { id, result: { sessionId, ...session } });
  else if (method === 'session/prompt') void play(id);
  else if (method === 'session/set_config_option') {
    steps.push(`The model is ${params.value}.`);
    send({ id, result: { configOptions: [] } });
  } else onAnswer?.(result);
});
