import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { homePath, prepareHome } from '../lib/config/home.js';
import type { Settings } from '../lib/config/schema.js';
import { runJob } from '../lib/process/job.js';
import { Redactor } from '../lib/secrets/redactor.js';
import type { JobResult } from '../lib/process/types.js';
import { envFiles } from '../workspace/path-rules.js';
import { privateFolder } from '../lib/files.js';
import { buildAgentCommand } from './choose.js';
import type { AgentChoice, AgentReport, Role } from './types.js';
import { chooseSandboxBackend } from '../lib/sandbox/choose.js';
import { buildPolicy } from '../lib/sandbox/policy.js';
import { listTempFolders } from '../lib/sandbox/temp-folders.js';
import type { Sandbox } from '../lib/sandbox/types.js';
import { Git } from '../workspace/git/git.js';
import { removePath } from '../workspace/lanes/disk.js';
import { listStatePaths } from './state-paths.js';

export interface AgentQuestion {
  prompt: string;
  cwd: string;
  settings: Settings;
  role: Exclude<Role, 'implement'>;
  /** Folders outside `cwd` that hold what the prompt points at. */
  readable?: string[];
}

const NOTES = 'notes';
const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const CUT_SHORT: Record<Exclude<JobResult['end'], 'exited'>, string> = {
  timeout: 'The agent ran out of time. Raise `timeout` to give it longer.',
  idle: 'The agent was silent for too long. Raise `idle_timeout` to give it longer.',
  stopped: 'The agent was stopped.',
  killed: 'The agent was killed.',
  lost: 'The agent was lost, and its answer with it.',
};

/** One bounded, read-only call outside any run. A report with no `trouble` holds a whole answer. */
export function askAgent(choice: AgentChoice, question: AgentQuestion): Promise<AgentReport> {
  const { prompt, cwd, settings, role, readable = [] } = question;
  prepareHome();
  const id = `ask-${randomUUID()}`;
  const folder = privateFolder(homePath('asks', id));
  const resultFile = join(privateFolder(join(folder, NOTES)), 'answer.json');
  const budgets = { budgetUsd: settings.budget, budgetTokens: settings.token_budget };
  const { argv, env } = buildAgentCommand(choice, { role, settings, cwd, attemptId: id, readable, ...budgets });

  return withCleanExit(async (signal) => {
    try {
      const spec = {
        folder,
        owner: id,
        argv,
        cwd,
        env: { ...process.env, ...env, RALPH_ROLE: role, RALPH_ATTEMPT: '1', RALPH_RESULT: resultFile },
        input: prompt,
        timeoutMs: settings.timeout,
        idleTimeoutMs: settings.idle_timeout,
        log: join(folder, 'agent.log'),
        secrets: new Redactor(process.env, envFiles(cwd, '')).certainValues,
        sandbox: await sandboxFor(choice, question, folder),
        agent: { tool: choice.tool, resultFile },
      };
      return reportOf(await runJob<AgentReport>(spec, signal));
    } finally {
      await Promise.allSettled([folder, ...listTempFolders(folder)].map(removePath));
    }
  });
}

async function sandboxFor(choice: AgentChoice, question: AgentQuestion, folder: string): Promise<Sandbox | undefined> {
  const { cwd, settings, readable } = question;
  // In these roles the built-in agent has no tool that writes or runs a command.
  const backend = choice.tool === 'builtin' ? undefined : await chooseSandboxBackend(settings.sandbox);
  if (!backend) return undefined;
  const { stdout } = await new Git(cwd).try([
    'rev-parse',
    '--path-format=absolute',
    '--show-toplevel',
    '--git-common-dir',
  ]);
  const policy = buildPolicy({
    workspace: cwd,
    owner: folder,
    write: [join(folder, NOTES)],
    read: readable,
    protect: stdout.split('\n').filter(Boolean),
    agents: listStatePaths(choice),
    widened: settings.sandbox,
  });
  return { backend, policy };
}

function reportOf({ end, report }: JobResult<AgentReport>): AgentReport {
  if (end === 'exited' && report) return report;
  const message = CUT_SHORT[end === 'exited' ? 'lost' : end];
  return {
    usage: report?.usage ?? {},
    finalText: report?.finalText ?? '',
    // It may have been waiting out a limit, which then tells more.
    trouble: report?.trouble && report.trouble.kind !== 'error' ? report.trouble : { kind: 'error', message },
    statement: { outcome: 'unclear', summary: '', learnings: [], patterns: [] },
  };
}

/** A job outlives its caller, and no one would come back for this one. So a signal ends it first, and then us. */
async function withCleanExit<T>(action: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const ending = new AbortController();
  const onSignal = (name: NodeJS.Signals): void => ending.abort(name);
  for (const name of ENDING_SIGNALS) process.on(name, onSignal);
  try {
    return await action(ending.signal);
  } finally {
    for (const name of ENDING_SIGNALS) process.off(name, onSignal);
    if (ending.signal.aborted) process.kill(process.pid, ending.signal.reason as NodeJS.Signals);
  }
}
