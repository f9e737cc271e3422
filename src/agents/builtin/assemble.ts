import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { packageFile } from '../../lib/files.js';
import { redact, redactDeep } from '../../lib/secrets/redact.js';
import { Redactor } from '../../lib/secrets/redactor.js';
import { envFiles } from '../../workspace/path-rules.js';
import { Agent } from './agent.js';
import { Checkpoints } from './checkpoints.js';
import { createTaskChecks } from './checks.js';
import { createCompactor } from './compaction.js';
import { serviceKeys, SHORTEST_KEY, withoutKeys } from './guardrails/secrets.js';
import { findProject } from './list-files.js';
import { findContextWindow } from './model/catalogue.js';
import { createModel } from './model/model.js';
import { describeProject } from './project-context.js';
import type { Session } from './sessions.js';
import type { SessionSetup } from './setup.js';
import { Shell } from './shell.js';
import { createDispatcher } from './tools/dispatch.js';
import { Effects } from './tools/effects.js';
import { selectTools } from './tools/index.js';
import type { Emit } from './types.js';

const MOST_OUTPUT = { lines: 2000, bytes: 50_000 };

/** A session with its model and tools in place. */
export interface AgentRuntime {
  /** Opens a task, or adds to the one that is open. */
  prompt(text: string): Promise<void>;
  /** Tells the model something about the open task. */
  note(text: string): void;
  /** The agent for the open task. */
  agent(signal: AbortSignal): Agent;
}

export async function createRuntime({ id, folder, conversation }: Session, setup: SessionSetup): Promise<AgentRuntime> {
  const { settings, choice, workspace, role, policy, limits, acceptsAnswer, env, prompter } = setup;
  const project = await findProject(workspace);
  const keys = serviceKeys(env, settings.search);
  // Hiding a value that merely may be secret would garble the files that the model reads.
  const { certainValues: secrets } = new Redactor(
    env,
    envFiles(project.root, relative(project.root, project.cwd)),
    keys.filter((key) => key.length >= SHORTEST_KEY),
  );
  const hide = (text: string): string => redact(text, secrets);
  const emit: Emit = (event) => setup.emit(redactDeep(event, secrets));

  const shell = new Shell(folder, withoutKeys(env, keys), secrets, setup.createSandbox);
  await shell.stop();
  const window = findContextWindow(choice);
  // At four bytes to a token, one result takes at most a quarter of the window.
  const caps = { ...MOST_OUTPUT, bytes: Math.min(MOST_OUTPUT.bytes, window) };
  const checks = createTaskChecks(setup, conversation);
  const checkpoints = new Checkpoints(folder, workspace.root);
  const dispatcher = createDispatcher({
    tools: selectTools(role, settings.search, env),
    context: {
      workspace,
      caps,
      checks: checks.inForce,
      vanishedChecks: checks.vanished,
      checkTimeoutMs: settings.check_timeout,
      prompter,
    },
    effects: new Effects({ policy, workspace, conversation, checkpoints, shell, secrets, prompter, emit }),
    secrets,
    emit,
  });

  const callModel = await createModel(choice, id, settings.idle_timeout);
  const parts = {
    conversation,
    // A provider may quote the key that it refused.
    model: (async (request) => {
      const answer = await callModel(request);
      return 'trouble' in answer ? redactDeep(answer, secrets) : answer;
    }) satisfies typeof callModel,
    compactor: createCompactor(settings.compaction, window, folder),
    dispatcher,
    system: systemPrompt(role === 'implement' ? 'builtin.md' : 'builtin-read-only.md', workspace.cwd),
    limits,
    acceptsAnswer,
    emit,
  };
  return {
    async prompt(text) {
      const briefing = conversation.state.projectContext ? undefined : hide(await describeProject(workspace, caps));
      conversation.append({ type: 'prompt', text: hide(text), briefing, checks: await checks.toRecord() });
    },
    note: (text) => conversation.append({ type: 'note', text: hide(text) }),
    agent: (signal) => new Agent(parts, signal),
  };
}

const systemPrompt = (name: string, cwd: string): string =>
  readFileSync(packageFile('prompts', name), 'utf8').replace('{{cwd}}', () => cwd);
