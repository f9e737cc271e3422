import { outline } from '../../plan/order.js';
import { orderOptions } from '../../run/next-step.js';
import { FLEET_AGENT } from '../../run/run-settings.js';
import { filesOnDisk } from '../../workspace/checks/discover.js';
import { resolveChecks } from '../../workspace/checks/resolve.js';
import { openRepository, runPreflight } from './preflight.js';
import { toStartRequest, type StartOptions } from './start.js';

export interface Preview {
  plan: string;
  branch: string;
  agent: string;
  prompt?: string;
  checks: string[];
  /** The run that would be carried on. */
  openRun?: string;
  /** The open tasks, in the order that one lane takes them. */
  tasks: { id: string; title: string }[];
}

/** What `startRun` would do. Changes nothing, and starts nothing. */
export async function previewRun(options: StartOptions = {}): Promise<Preview> {
  const request = toStartRequest(options);
  const repository = await openRepository(request.cwd);
  try {
    const {
      backend,
      plan,
      planPaths,
      branch,
      settings,
      folder,
      unfinishedRun: openRun,
    } = await runPreflight(repository, request);
    await backend.checkMachine(repository.root, settings);
    return {
      plan: planPaths.plan,
      branch,
      agent: (await backend.findTool(settings)) ?? FLEET_AGENT,
      prompt: planPaths.prompt,
      checks: (await resolveChecks(filesOnDisk(repository.root), folder, settings.checks)).map(({ name }) => name),
      openRun: openRun?.id,
      tasks: outline(plan, orderOptions(settings)).order.map(({ id, title }) => ({ id, title })),
    };
  } finally {
    repository.close();
  }
}
