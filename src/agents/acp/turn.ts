// Only the SDK's unstable entry point gives token counts.
import * as acp from '@agentclientprotocol/sdk/unstable';
import { summarizeInput } from '../adapters/adapter.js';
import { isPlainObject } from '../../lib/is-object.js';
import type { AgentError } from '../types.js';
import { LastMessage } from './last-message.js';
import type { ClientEvent, ClientOptions } from './types.js';

const READING_TOOLS: (acp.ToolKind | null | undefined)[] = ['read', 'search', 'think', 'fetch'];

const EARLY_STOPS: Record<Exclude<acp.StopReason, 'end_turn'>, AgentError> = {
  max_tokens: { kind: 'context', message: 'The agent reached its limit of tokens.' },
  max_turn_requests: { kind: 'context', message: 'The agent reached its limit of model requests.' },
  refusal: { kind: 'error', message: 'The agent refused to go on.' },
  cancelled: { kind: 'error', message: 'The agent cancelled its turn.' },
};

interface TurnOptions extends ClientOptions {
  prompt: string;
  print(event: ClientEvent): void;
  onSession(): void;
}

/** Opens a session, and follows one prompt to its end. We offer no files and no terminal: the agent uses its own. */
export function runTurn(stream: acp.Stream, options: TurnOptions): Promise<void> {
  /** A request for permission need not repeat the kind that its call was announced with. */
  const toolKinds = new Map<string, acp.ToolKind | undefined>();

  function answerPermission({
    toolCall,
    options: offered,
  }: acp.RequestPermissionRequest): acp.RequestPermissionResponse {
    const isAllowed =
      !options.isReadOnly || READING_TOOLS.includes(toolCall.kind ?? toolKinds.get(toolCall.toolCallId));
    // Never "always" where "once" will do: the agent may save that in the user's settings.
    const wanted = isAllowed ? ['allow_once', 'allow_always'] : ['reject_once'];
    const [option] = wanted.flatMap((kind) => offered.filter((each) => each.kind === kind));
    return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
  }

  return acp
    .client({ name: 'ralph-temporal' })
    .onNotification('session/update', ({ params: { update } }) => {
      if (update.sessionUpdate === 'tool_call') toolKinds.set(update.toolCallId, update.kind);
    })
    .onRequest('session/request_permission', ({ params }) => answerPermission(params))
    .connectWith(stream, async (agent) => {
      await agent.request('initialize', { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} });
      const session = await agent.buildSession(process.cwd()).start();
      options.onSession();
      const trouble = options.model ? await selectModel(agent, session, options.model) : undefined;
      if (trouble) options.print({ type: 'outcome', finalText: '', trouble });
      else await followPrompt(session, options);
    });
}

async function selectModel(
  agent: acp.ClientContext,
  { sessionId, newSessionResponse }: acp.ActiveSession,
  model: string,
): Promise<AgentError | undefined> {
  const setting = newSessionResponse.configOptions?.find(({ category }) => category === 'model');
  if (setting?.type !== 'select')
    return {
      kind: 'fatal',
      message: 'The agent offers no choice of model. Leave out --model, and set it in the agent.',
    };
  const offered = setting.options.flatMap((option) => ('options' in option ? option.options : [option]));
  const value = offered.find((option) => option.value === model || option.name === model)?.value;
  if (value === undefined) {
    const names = offered.map((option) => option.value).join(', ');
    return { kind: 'fatal', message: `The agent has no model "${model}". Give --model one of: ${names}.` };
  }
  await agent.request('session/set_config_option', { sessionId, configId: setting.id, value });
  return undefined;
}

async function followPrompt(session: acp.ActiveSession, { prompt, print }: TurnOptions): Promise<void> {
  let lastMessage = new LastMessage();
  let reportedCost = 0;

  function toEvent(update: acp.SessionUpdate): ClientEvent {
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      lastMessage.add(update.content.text);
      return { type: 'text', text: update.content.text, isPiece: true };
    }
    if (update.sessionUpdate === 'tool_call') {
      lastMessage = new LastMessage();
      const input = isPlainObject(update.rawInput) ? summarizeInput(update.rawInput) : '';
      return { type: 'tool', name: update.kind ?? 'other', detail: input || update.title };
    }
    if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') {
      const costUsd = Math.max(0, update.cost.amount - reportedCost);
      reportedCost += costUsd;
      return { type: 'usage', costUsd };
    }
    return { type: 'progress' };
  }

  // Its result, or its failure, also arrives as the last update.
  session.prompt(prompt).catch(() => undefined);
  let message = await session.nextUpdate();
  for (; message.kind !== 'stop'; message = await session.nextUpdate()) print(toEvent(message.update));

  const { stopReason, usage } = message.response;
  print({ type: 'usage', tokens: usage?.totalTokens });
  if (stopReason === 'end_turn') return print(lastMessage.findError() ?? { type: 'outcome', finalText: '' });
  const unknownStop: AgentError = { kind: 'error', message: `The agent stopped early (${stopReason}).` };
  print({ type: 'outcome', finalText: '', trouble: EARLY_STOPS[stopReason] ?? unknownStop });
}
