// A session of the user's own, as flags and settings set it up.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { realPath } from '../../agents/builtin/guardrails/paths.js';
import { chooseModel, type Provider } from '../../agents/builtin/model/choice.js';
import { newSessionId, type SessionRecord } from '../../agents/builtin/sessions.js';
import { DEFAULT_TURNS, type SessionSetup } from '../../agents/builtin/setup.js';
import type { Settings } from '../../lib/config/schema.js';
import { loadSettingsAt } from '../../lib/config/settings.js';
import { UsageError } from '../../lib/errors.js';
import { chooseSandboxBackend } from '../../lib/sandbox/choose.js';
import { buildPolicy } from '../../lib/sandbox/policy.js';
import { Git } from '../../workspace/git/git.js';
import { readSettingFlags } from '../flags.js';

export interface SessionFlags {
  provider?: Provider;
  model?: string;
  baseUrl?: string;
  maxTurns?: number;
  dryRun?: boolean;
  confirm: boolean;
  autoCheckpoint?: boolean;
  sandbox?: boolean;
  sandboxWrite?: string[];
  sandboxRead?: string[];
}

export function resolveWorkspace(path = '.'): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return realPath(resolve(path));
  throw new UsageError(`The workspace ${path} is not a folder. Create it, or give another with --workspace.`);
}

async function sandboxAround(workspace: string, { sandbox }: Settings): Promise<SessionSetup['createSandbox']> {
  const backend = await chooseSandboxBackend(sandbox);
  if (!backend) return undefined;
  // The agent may commit, also from a subfolder or a linked worktree.
  const { stdout: gitDir } = await new Git(workspace).try(['rev-parse', '--path-format=absolute', '--git-common-dir']);
  const write = [workspace, gitDir].filter(Boolean);
  return () => ({ backend, policy: buildPolicy({ workspace, write, widened: sandbox }) });
}

/** A resumed session keeps its provider, model and server, unless flags name others. */
export async function setUpSession(
  workspace: string,
  flags: SessionFlags,
  resumed: SessionRecord | undefined,
  frontEnd: Pick<SessionSetup, 'acceptsAnswer' | 'prompter' | 'emit'>,
): Promise<{ record: SessionRecord; setup: SessionSetup }> {
  // As in a new session, a server named alone is given no provider's key.
  const isOtherServer = flags.baseUrl !== undefined && flags.baseUrl !== resumed?.baseUrl;
  const wanted = flags.provider ?? (isOtherServer ? 'openai-compatible' : resumed?.provider);
  const kept = wanted === resumed?.provider ? resumed : undefined;
  const provider = flags.provider ?? kept?.provider;
  const { sandbox, sandboxWrite, sandboxRead } = flags;
  const settings = loadSettingsAt(
    workspace,
    readSettingFlags({ sandbox, sandboxWrite, sandboxRead, provider, baseUrl: flags.baseUrl ?? kept?.baseUrl }),
  );
  // The top-level `model` belongs to the loop's tool.
  const named = flags.model ?? kept?.model ?? (settings.tool === 'builtin' && !provider ? settings.model : undefined);
  const choice = chooseModel(settings, named, process.env);
  const setup: SessionSetup = {
    ...frontEnd,
    settings,
    choice,
    role: 'implement',
    workspace: { root: workspace, cwd: workspace, readable: [] },
    policy: {
      dryRun: flags.dryRun ?? false,
      confirmChanges: flags.confirm && settings.defaults.confirm_overwrites,
      confirmCommands: flags.confirm,
      autoCheckpoint: flags.autoCheckpoint ?? settings.checkpoints.auto_checkpoint_before_destructive,
    },
    limits: { turns: flags.maxTurns ?? DEFAULT_TURNS, costUsd: settings.budget, tokens: settings.token_budget },
    env: process.env,
    createSandbox: flags.dryRun ? undefined : await sandboxAround(workspace, settings),
  };
  const record: SessionRecord = {
    id: resumed?.id ?? newSessionId(),
    kind: flags.dryRun ? 'dry-run' : 'user',
    workspace,
    provider: choice.provider,
    model: choice.model,
    baseUrl: choice.baseUrl,
  };
  return { record, setup };
}
