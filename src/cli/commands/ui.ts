import type { Command } from 'commander';
import { RUN_HELP } from '../flags.js';

export function registerUi(program: Command): void {
  program
    .command('ui')
    .description("open a run in Temporal's Web UI, starting the local server if need be")
    .argument('[run]', RUN_HELP)
    .action(openUi);
}

async function openUi(id: string | undefined): Promise<void> {
  const { findStoredRun, webUiOf } = await import('../../client.js');
  const { isTerminal, print } = await import('../render/output.js');
  const url = await webUiOf(await findStoredRun(process.cwd(), id));
  print([url]);
  if (!isTerminal) return;
  const { default: open } = await import('open');
  // With no browser, as over SSH, the link is all that can be given.
  await open(url).then(
    (opener) => opener.on('error', () => undefined),
    () => undefined,
  );
}
