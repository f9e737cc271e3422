import type { Command } from 'commander';
import { addAgentFlags, readSettingFlags, wholeNumber } from '../flags.js';

interface Flags extends Record<string, unknown> {
  repo: string;
  lanes?: number;
  metrics?: string;
}

export function registerWorker(program: Command): void {
  const worker = program
    .command('worker')
    .description("serve a repository's fleet runs with this machine's agent and checks")
    .requiredOption('--repo <url>', 'the repository to clone and serve')
    .option('--lanes <n>', 'the most agents at once on this machine (default: 1)', wholeNumber)
    .option('--metrics <address>', 'serve Prometheus metrics there, such as 127.0.0.1:9464');
  addAgentFlags(worker).action(async ({ repo, lanes, metrics, ...flags }: Flags) => {
    const { startFleetWorker } = await import('../../client.js');
    const { taskQueue, running, drain, interrupt } = await startFleetWorker({
      repo,
      lanes,
      metrics,
      settings: readSettingFlags(flags),
      onNotice: console.log,
    });
    console.log(`Serving ${taskQueue}. SIGTERM lets running work finish; Ctrl-C ends it and keeps its files.`);
    process.once('SIGTERM', () => {
      console.log('Draining.');
      process.on('SIGTERM', interrupt);
      drain();
    });
    // A second Ctrl-C does not wait for a remote that is out of reach.
    process.once('SIGINT', interrupt).on('SIGHUP', interrupt);
    await running;
    process.exit();
  });
}
