// What `doctor` finds, by asking the same code as `start`. It downloads nothing, and starts no server, agent or check.
import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import which from 'which';
import { listBillingNotices } from '../worker/assert-runnable.js';
import { assertUsable, installedTools } from '../agents/choose.js';
import type { AgentChoice } from '../agents/types.js';
import { settingsSchema, type Settings } from '../lib/config/schema.js';
import { loadSettings } from '../lib/config/settings.js';
import { messageOf } from '../lib/errors.js';
import { firstChoice } from '../run/pick-agent.js';
import { findBinary, findTemporal } from '../temporal/connect.js';
import { filesOnDisk, findChecks } from '../workspace/checks/discover.js';
import { findRepositoryRoot } from './find.js';
import { openRepository } from './start/preflight.js';

export interface Finding {
  subject: string;
  /** A `problem` would stop a run. A `note` would not. */
  state: 'ok' | 'note' | 'problem';
  detail: string;
}

type ProbeResult = Omit<Finding, 'subject'>;
type Probe = () => ProbeResult | undefined | Promise<ProbeResult>;

const ok = (detail: string): ProbeResult => ({ state: 'ok', detail });
const note = (detail: string): ProbeResult => ({ state: 'note', detail });

export async function diagnose(given: string): Promise<Finding[]> {
  const cwd = realpathSync(given);
  const root = findRepositoryRoot(cwd);
  // Bad settings are one finding, and the defaults then serve for the rest.
  let settings = settingsSchema.parse({});
  const probes: Record<string, Probe> = {
    settings: () => {
      settings = loadSettings({}, [cwd, root ?? cwd]);
      return ok('valid');
    },
    git: () => examineGit(root),
    temporal: () => examineTemporal(settings),
    agent: () => examineAgent(firstChoice(settings, 'implement'), settings),
    reviewer: () =>
      settings.reviewer_cmd || settings.reviewer_tool || settings.reviewer_model
        ? examineAgent(firstChoice(settings, 'second-opinion'), settings)
        : undefined,
    fallback: () => settings.fallback && examineAgent({ tool: settings.fallback }, settings),
    billing: () => examineBilling(settings),
    installed: () => (installedTools().length > 0 ? ok(installedTools().join(', ')) : undefined),
    checks: () => examineChecks(root ?? cwd, cwd, settings),
  };

  const findings: Finding[] = [];
  for (const [subject, probe] of Object.entries(probes)) {
    try {
      const verdict = await probe();
      if (verdict) findings.push({ subject, ...verdict });
    } catch (error) {
      findings.push({ subject, state: 'problem', detail: messageOf(error) });
    }
  }
  return findings;
}

async function examineGit(root: string | undefined): Promise<ProbeResult> {
  if (!which.sync('git', { nothrow: true })) return { state: 'problem', detail: 'git is not on PATH. Install it.' };
  const repository = await openRepository(root);
  try {
    return ok(`${await repository.git.run(['version'])}, in ${repository.root}`);
  } finally {
    repository.close();
  }
}

async function examineTemporal(settings: Settings): Promise<ProbeResult> {
  const temporal = await findTemporal(settings);
  if (temporal) {
    const name = temporal.local ? 'the local server' : `the namespace ${temporal.namespace}`;
    return ok(`${name} at ${temporal.connectionOptions.address}`);
  }
  const binary = findBinary(settings);
  return binary
    ? ok(`the local server starts when it is needed, from ${binary}`)
    : note('The Temporal CLI is not on this machine. The first run downloads it.');
}

function examineBilling(settings: Settings): ProbeResult | undefined {
  // That there is no agent at all is a finding already.
  const notices = (settings.tool ?? installedTools()[0]) ? listBillingNotices(settings) : [];
  return notices.length > 0 ? note(notices.join('\n')) : undefined;
}

function examineAgent(choice: AgentChoice, settings: Settings): ProbeResult {
  assertUsable(choice, settings);
  if ('command' in choice) return ok(choice.command);
  return ok(choice.model ? `${choice.tool}, with ${choice.model}` : choice.tool);
}

async function examineChecks(root: string, cwd: string, settings: Settings): Promise<ProbeResult> {
  const commands =
    settings.checks ?? (await findChecks(filesOnDisk(root), relative(root, cwd))).map(({ command }) => command);
  return commands.length > 0
    ? ok(commands.join('\n'))
    : note('None found, so tasks would land unchecked. Name some with --check, or as `checks` in .ralph.toml.');
}
