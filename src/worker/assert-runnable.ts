import { execa } from 'execa';
import { describeBilling } from '../agents/billing.js';
import { assertUsable } from '../agents/choose.js';
import type { Settings } from '../lib/config/schema.js';
import { UsageError } from '../lib/errors.js';
import { chooseSandboxBackend } from '../lib/sandbox/choose.js';
import { assertCanOpenPullRequest } from '../reporting/pull-request.js';
import { firstChoice } from '../run/pick-agent.js';

/** Refuses what would fail in the night. */
export async function assertRunnable(root: string, settings: Settings, branch?: string): Promise<void> {
  for (const step of ['implement', 'second-opinion'] as const) assertUsable(firstChoice(settings, step), settings);
  for (const command of [settings.agent_cmd, settings.reviewer_cmd, settings.acp_cmd]) await assertFound(command);
  for (const model of settings.models ?? []) assertUsable({ ...firstChoice(settings, 'implement'), model }, settings);
  if (settings.fallback) assertUsable({ tool: settings.fallback }, settings);
  await chooseSandboxBackend(settings.sandbox);
  if (settings.pr) await assertCanOpenPullRequest(root, branch);
}

/** Who pays for each agent of the run, where an exported key puts that in doubt. */
export function listBillingNotices(settings: Settings): string[] {
  const agents = [firstChoice(settings, 'implement'), firstChoice(settings, 'second-opinion')];
  if (settings.fallback) agents.push({ tool: settings.fallback });
  return [...new Set(agents.flatMap((agent) => describeBilling(agent, settings) ?? []))];
}

/** Only a plain first word can be looked up here. A relative path is one in the lane. */
async function assertFound(command = ''): Promise<void> {
  const [, program] = /^\s*([\w.-]+|\/[\w./-]+)(?:[ \t]+[^\s(]|\s*$)/.exec(command) ?? [];
  if (!program || !(await execa('sh', ['-c', 'command -v "$1"', 'sh', program], { reject: false })).failed) return;
  throw new UsageError(`The agent command cannot run: ${program} is not installed, or not on PATH.`);
}
