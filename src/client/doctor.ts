// What `doctor` finds, by asking the same code as `start`. It starts no server and no agent.
import { realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import which from 'which';
import { toStandard } from '../activities/checks/baseline.js';
import { describeFlake } from '../activities/checks/check-commit.js';
import type { Rehearsal } from '../activities/checks/rehearsal.js';
import { assertUsable, installedTools } from '../agents/choose.js';
import type { AgentChoice } from '../agents/types.js';
import { settingsSchema, type RawSettings, type Settings } from '../lib/config/schema.js';
import { loadSettings, readSettingsFiles } from '../lib/config/settings.js';
import { messageOf } from '../lib/errors.js';
import { findRepositoryRoot } from '../lib/repository-root.js';
import { chooseSandboxBackend } from '../lib/sandbox/choose.js';
import { findPlan } from '../plan/find.js';
import { describeRedBaseline } from '../reporting/event-text.js';
import { firstChoice } from '../run/pick-agent.js';
import { findBinary, findTemporal } from '../temporal/connect.js';
import { listBillingNotices } from '../worker/assert-runnable.js';
import { filesOnDisk } from '../workspace/checks/discover.js';
import { resolveChecks } from '../workspace/checks/resolve.js';
import { rehearseHere } from './rehearse-here.js';
import { openRepository } from './start/preflight.js';

export interface Finding {
  subject: string;
  /** A `problem` would stop a run. A `note` would not. */
  state: 'ok' | 'note' | 'problem';
  detail: string;
}

type ProbeResult = Omit<Finding, 'subject'>;
type Probe = () => ProbeResult | undefined | Promise<ProbeResult | undefined>;

const ok = (detail: string): ProbeResult => ({ state: 'ok', detail });
const note = (detail: string): ProbeResult => ({ state: 'note', detail });

export interface DoctorOptions {
  plan?: string;
  /** As for `start`. */
  flags: RawSettings;
  signal: AbortSignal;
}

export async function diagnose(given: string, { plan, flags, signal }: DoctorOptions): Promise<Finding[]> {
  const cwd = realpathSync(given);
  const root = findRepositoryRoot(cwd);
  // Bad settings are one finding, and the defaults then serve for the rest.
  let settings = settingsSchema.parse({});
  const folder = relative(root ?? cwd, cwd);
  const findings: Finding[] = [];
  const isSound = (subject: string): boolean =>
    findings.some((each) => each.subject === subject && each.state !== 'problem');
  const probes: Record<string, Probe> = {
    settings: () => {
      settings = loadSettings(flags, [cwd, root ?? cwd]);
      return ok('valid');
    },
    git: () => examineGit(cwd),
    temporal: () => examineTemporal(settings),
    sandbox: () => examineSandbox(settings),
    agent: () => examineAgent(firstChoice(settings, 'implement'), settings),
    reviewer: () =>
      settings.reviewer_cmd || settings.reviewer_tool || settings.reviewer_model
        ? examineAgent(firstChoice(settings, 'second-opinion'), settings)
        : undefined,
    fallback: () => settings.fallback && examineAgent({ tool: settings.fallback }, settings),
    billing: () => examineBilling(settings),
    installed: () => (installedTools().length > 0 ? ok(installedTools().join(', ')) : undefined),
    checks: () => examineChecks(root ?? cwd, folder, settings),
    rehearsal: async () => {
      if (!root || !['settings', 'git', 'sandbox'].every(isSound)) return undefined;
      const files = readSettingsFiles([cwd, root]);
      return describeRehearsal(await rehearseHere(root, folder, locatePlan(cwd, plan), { files, flags }, signal));
    },
  };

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

async function examineGit(cwd: string): Promise<ProbeResult> {
  if (!which.sync('git', { nothrow: true })) return { state: 'problem', detail: 'git is not on PATH. Install it.' };
  const repository = await openRepository(cwd);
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

async function examineSandbox({ sandbox }: Settings): Promise<ProbeResult> {
  const backend = await chooseSandboxBackend(sandbox);
  return backend ? ok(backend.name) : note('None, so agents and checks can change all that you can.');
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

async function examineChecks(root: string, folder: string, settings: Settings): Promise<ProbeResult> {
  const checks = await resolveChecks(filesOnDisk(root), folder, settings.checks);
  return checks.length > 0
    ? ok(checks.map(({ name }) => name).join('\n'))
    : note('None found, so tasks would land unchecked. Name some with --check, or as `checks` in .ralph.toml.');
}

/** A project may be examined before it has a plan. */
function locatePlan(cwd: string, given?: string): string {
  try {
    return findPlan(cwd, given);
  } catch (error) {
    if (given) throw error;
    return join(cwd, 'prd.json');
  }
}

function describeRehearsal(rehearsal: Rehearsal | undefined): ProbeResult {
  if (!rehearsal) return note('The repository has no commit to try yet.');
  if (rehearsal.problem) return { state: 'problem', detail: rehearsal.problem };
  const remarks = rehearsal.baselines.flatMap((baseline) => {
    const standard = toStandard(baseline);
    const command = baseline.check.name;
    if (standard.oldFailures) return describeRedBaseline({ command, ...standard });
    return baseline.isFlaky ? describeFlake(command) : [];
  });
  return remarks.length ? note(remarks.join('\n')) : ok('the set-up, the checks and a trial commit pass in a lane');
}
