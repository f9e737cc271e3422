// Drives the agent in this process, with no Temporal: only the model is scripted.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach } from '@jest/globals';
import type { Retry } from '../../../src/agents/builtin/agent.js';
import { createRuntime } from '../../../src/agents/builtin/assemble.js';
import { chooseModel, KEY_VARIABLES, type Provider } from '../../../src/agents/builtin/model/choice.js';
import { newSessionId, openSession, type Session } from '../../../src/agents/builtin/sessions.js';
import type { SessionSetup } from '../../../src/agents/builtin/setup.js';
import type { SessionEvent, SessionStep } from '../../../src/agents/builtin/types.js';
import { settingsSchema } from '../../../src/lib/config/schema.js';
import { tempFolder, writeFiles, type Files } from '../../support/folders.js';
import type { Reply, Script, ToolCall } from '../../support/model-server.js';
import { call, done, KEY, serve } from './script.js';

export interface Options extends Partial<Omit<SessionSetup, 'settings' | 'policy'>> {
  provider?: Provider;
  model?: string;
  window?: number;
  settings?: object;
  policy?: Partial<SessionSetup['policy']>;
  files?: Files;
  root?: string;
}

const open: Session[] = [];
beforeEach(() => void (process.env.RALPH_HOME = tempFolder()));
afterEach(() => open.splice(0).forEach((session) => session.close()));

export async function harness(script: Script | Reply[], options: Options = {}) {
  const { provider = 'anthropic', files = {}, root = tempFolder() } = options;
  const server = await serve(script);
  const base_url = `${server.url}/${provider === 'gemini' ? 'v1beta' : 'v1'}`;
  const providers = { [provider]: { base_url, context_window: options.window } };
  const settings = settingsSchema.parse({ ...options.settings, defaults: { provider }, providers });
  const env = { PATH: process.env.PATH, [KEY_VARIABLES[provider][0]]: KEY, ...options.env };
  const events: SessionEvent[] = [];
  const setup: SessionSetup = {
    workspace: { root: writeFiles(root, files), cwd: root, readable: [] },
    role: 'implement',
    limits: { turns: 50 },
    acceptsAnswer: false,
    emit: (event) => events.push(event),
    ...options,
    settings,
    env,
    choice: chooseModel(settings, options.model, env),
    policy: { dryRun: false, confirmChanges: false, confirmCommands: false, autoCheckpoint: false, ...options.policy },
  };
  const id = newSessionId();
  const retries: Retry[] = [];

  /** Reads the session from its files, as a new process would. */
  async function reopen() {
    open.splice(0).forEach((session) => session.close());
    const session = openSession({ id, kind: 'user', workspace: root });
    open.push(session);
    const runtime = await createRuntime(session, setup);
    async function work(
      prompt?: string,
      { until = (step: SessionStep) => step.kind === 'end', signal = new AbortController().signal } = {},
    ) {
      if (prompt) await runtime.prompt(prompt);
      const agent = runtime.agent(signal);
      for (let step = agent.next(); step.kind !== 'end' && !until(step); step = agent.next()) {
        const next = await agent.perform(step.kind);
        if (next.kind === 'retry') retries.push(next);
      }
      return agent.outcome();
    }
    return { session, runtime, work };
  }

  return {
    ...(await reopen()),
    reopen,
    root,
    events,
    retries,
    requests: server.requests,
    results: () => events.filter((event) => event.type === 'result'),
    read: (path: string) => readFileSync(join(root, path), 'utf8'),
    has: (path: string) => existsSync(join(root, path)),
  };
}

/** Makes the calls in one turn, and gives their results. A failure's text begins with "! ". */
export async function use(calls: [string, ToolCall['input']?][], options: Options = {}) {
  const agent = await harness([{ calls: calls.flatMap(([name, input]) => call(name, input).calls) }, done()], {
    checks: [],
    ...options,
  });
  await agent.work('Go');
  const outputs = agent.results().map(({ output, failed }) => (failed ? `! ${output}` : output));
  return { ...agent, outputs: outputs.slice(0, calls.length) };
}
