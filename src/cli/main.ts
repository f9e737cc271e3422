#!/usr/bin/env node
// Commands import what they need when they run, so that each starts fast.
import { existsSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { messageOf, UsageError } from '../lib/errors.js';
import { printable } from '../lib/text.js';
import { registerLogs } from './commands/logs.js';
import { registerClean } from './commands/clean.js';
import { registerDoctor } from './commands/doctor.js';
import { registerAgent } from './commands/agent.js';
import { registerCheckpoint } from './commands/checkpoint.js';
import { registerSessions } from './commands/sessions.js';
import { registerInit } from './commands/init.js';
import { registerMerge } from './commands/merge.js';
import { registerPlan } from './commands/plan.js';
import { registerReport } from './commands/report.js';
import { registerRuns } from './commands/runs.js';
import { registerServer } from './commands/server.js';
import { registerStatus } from './commands/status.js';
import { registerUi } from './commands/ui.js';
import { registerStart } from './commands/start.js';
import { registerSteering } from './commands/steer.js';
import { registerWorker } from './commands/worker.js';

const program = new Command('ralph-temporal')
  .description('Take a plan to a branch on which every commit passed the checks.')
  .version(manifest.version)
  .exitOverride();

registerStart(program);
registerSteering(program);
registerMerge(program);
registerStatus(program);
registerRuns(program);
registerLogs(program);
registerReport(program);
registerUi(program);
registerPlan(program);
registerInit(program);
registerDoctor(program);
registerServer(program);
registerClean(program);
registerWorker(program);
registerAgent(program);
registerSessions(program);
registerCheckpoint(program);

try {
  if (existsSync('/etc/alpine-release'))
    throw new UsageError(
      "Alpine Linux is not supported: Temporal's SDK needs glibc. Use an image such as node:22-slim.",
    );
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode && 2;
  else {
    console.error(`error: ${printable(messageOf(error))}`);
    // A worker that is still polling would keep the process alive.
    process.stderr.write('', () => process.exit(error instanceof UsageError ? 2 : 1));
  }
}
