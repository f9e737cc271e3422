import type { Command } from 'commander';
import type { ServerStatus } from '../../temporal/dev-server/lifecycle.js';

interface Options {
  json?: boolean;
}

export function registerServer(program: Command): void {
  const server = program.command('server').description('manage the local Temporal server');
  const subcommand = (name: string, description: string) =>
    server.command(name).description(description).option('--json', 'print JSON');

  subcommand('start', 'start it and leave it running').action(async (options: Options) => {
    const { loadSettings } = await import('../../lib/config/settings.js');
    const { ensureServer, serverStatus } = await import('../../temporal/dev-server/lifecycle.js');
    await ensureServer(loadSettings());
    show(serverStatus(), options);
  });

  subcommand('stop', 'stop it; its runs are kept').action(async (options: Options) => {
    const { serverStatus, stopServer } = await import('../../temporal/dev-server/lifecycle.js');
    if ((await stopServer()) && !options.json) console.log('Stopped the local Temporal server.');
    else show(serverStatus(), options);
  });

  subcommand('status', 'say whether it runs, and where; exits 1 if it does not').action(async (options: Options) => {
    const { serverStatus } = await import('../../temporal/dev-server/lifecycle.js');
    const status = serverStatus();
    show(status, options);
    if (!status.running) process.exitCode = 1;
  });
}

function show(status: ServerStatus, { json }: Options): void {
  if (json) console.log(JSON.stringify(status, null, 2));
  else if (!status.running) console.log('The local Temporal server is not running.');
  else {
    console.log(`The local Temporal server is running (pid ${status.pid}).
  Address   ${status.address}
  Web UI    ${status.uiUrl}
  Database  ${status.database}
  Log       ${status.log}`);
  }
}
