import { openRepository, assertRunnable, survey } from '../launch/survey.js';
import { outline } from '../plan/order.js';
import { filesOnDisk, findChecks } from '../project/checks.js';
import { firstChoice, orderOptions } from '../steps/standing.js';
import { rootAbove } from './find.js';
import { requestOf, type StartOptions } from './launch.js';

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
  const request = requestOf(options);
  const repository = await openRepository(rootAbove(request.cwd));
  try {
    const { plan, papers, branch, settings, folder, openRun } = await survey(repository, request);
    if (!request.fleet) await assertRunnable(repository.root, settings);
    return {
      plan: papers.plan,
      branch,
      agent: request.fleet ? "each worker's own" : firstChoice(settings, 'implement').tool,
      prompt: papers.prompt,
      checks: settings.checks ?? (await findChecks(filesOnDisk(repository.root), folder)).map(({ command }) => command),
      openRun: openRun?.id,
      tasks: outline(plan, orderOptions(settings)).order.map(({ id, title }) => ({ id, title })),
    };
  } finally {
    repository.close();
  }
}
