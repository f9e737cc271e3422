import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { hideSecrets, secretValues } from '../process/secrets.js';
import { envFiles } from '../project/paths.js';
import { packageFile } from '../support/files.js';
import { Agent } from './agent.js';
import { briefingOn } from './briefing.js';
import { Checkpoints } from './checkpoints.js';
import { checksFor } from './checks.js';
import { createContext } from './compaction.js';
import { Effects } from './effects.js';
import { createGate } from './gate.js';
import { serviceKeys, withoutKeys } from './guardrails/secrets.js';
import { projectAround } from './listing.js';
import { contextWindowOf } from './model/catalogue.js';
import { createModel } from './model/model.js';
import type { Session } from './sessions.js';
import type { Setup } from './setup.js';
import { Shell } from './shell.js';
import { toolsFor } from './tools/index.js';
import type { Emit } from './types.js';

const MOST_OUTPUT = { lines: 2000, bytes: 50_000 };
const SHORTEST_KEY = 12;

/** A session with its model and tools in place. */
export interface Desk {
  /** Opens a task, or adds to the one that is open. */
  prompt(text: string): Promise<void>;
  /** Tells the model something about the open task. */
  note(text: string): void;
  /** The agent for the open task. */
  agent(signal: AbortSignal): Agent;
}

export async function openDesk({ id, folder, conversation }: Session, setup: Setup): Promise<Desk> {
  const { settings, choice, workspace, role, policy, limits, acceptsAnswer, env, person } = setup;
  const project = await projectAround(workspace);
  const keys = serviceKeys(env, settings.search);
  const secrets = [
    ...secretValues(env, envFiles(project.root, relative(project.root, project.cwd))),
    ...keys.filter((key) => key.length >= SHORTEST_KEY),
  ];
  const hide = (text: string): string => hideSecrets(text, secrets);
  const emit: Emit = (event) => setup.emit(hideIn(event, hide));

  const shell = new Shell(folder, withoutKeys(env, keys), secrets);
  await shell.stop();
  const window = contextWindowOf(choice);
  // At four bytes to a token, one result takes at most a quarter of the window.
  const caps = { ...MOST_OUTPUT, bytes: Math.min(MOST_OUTPUT.bytes, window) };
  const checks = checksFor(setup, conversation);
  const checkpoints = new Checkpoints(folder, workspace.root);
  const gate = createGate({
    tools: toolsFor(role, settings.search, env),
    context: {
      workspace,
      caps,
      checks: checks.inForce,
      vanishedChecks: checks.vanished,
      checkTimeoutMs: settings.check_timeout,
      person,
    },
    effects: new Effects({ policy, workspace, conversation, checkpoints, shell, secrets, person, emit }),
    secrets,
    emit,
  });

  const call = await createModel(choice, id);
  const parts = {
    conversation,
    // A provider may quote the key that it refused.
    model: (async (request) => {
      const answer = await call(request);
      return 'trouble' in answer ? hideIn(answer, hide) : answer;
    }) satisfies typeof call,
    context: createContext(settings.compaction, window, folder),
    gate,
    system: systemPrompt(role === 'implement' ? 'builtin.md' : 'builtin-read-only.md', workspace.cwd),
    limits,
    acceptsAnswer,
    emit,
  };
  return {
    async prompt(text) {
      const briefing = conversation.state.briefing ? undefined : hide(await briefingOn(workspace, caps));
      conversation.append({ type: 'prompt', text: hide(text), briefing, checks: await checks.opening() });
    },
    note: (text) => conversation.append({ type: 'note', text: hide(text) }),
    agent: (signal) => new Agent(parts, signal),
  };
}

const systemPrompt = (name: string, cwd: string): string =>
  readFileSync(packageFile('prompts', name), 'utf8').replace('{{cwd}}', () => cwd);

const hideIn = <T>(value: T, hide: (text: string) => string): T =>
  JSON.parse(JSON.stringify(value), (_, field: unknown) => (typeof field === 'string' ? hide(field) : field)) as T;
