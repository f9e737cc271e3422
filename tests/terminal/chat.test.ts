// The chat in a real terminal. Needs tmux.
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { CLI, until, type Project } from '../support/project.js';
import { projectWithModel } from '../agents/builtin/cli.js';
import { call, done } from '../agents/builtin/script.js';

let closeTerminal: (() => Promise<unknown>) | undefined;
afterEach(() => closeTerminal?.());

/** A shell in a tmux server of its own, where `ralph` runs our command and then shows its exit code. */
async function terminalIn({ notes, root, env }: Project) {
  const tmux = (...args: string[]) =>
    execa('tmux', ['-u', '-S', join(notes, 'tmux'), ...args], {
      cwd: root,
      env: { ...env, CLI, LANG: 'C.UTF-8' },
      extendEnv: false,
    });
  await tmux('-f', '/dev/null', 'new-session', '-d', '-x', '140', '-y', '200', 'sh');
  closeTerminal = () => tmux('kill-server');
  const screen = async (...flags: string[]) => (await tmux('capture-pane', '-p', ...flags)).stdout.trimEnd();
  const press = (...keys: string[]) => tmux('send-keys', ...keys);
  const see = (pattern: RegExp) =>
    until(async () => pattern.test(await screen())).catch(async () => expect(await screen()).toMatch(pattern));
  await press('PS1=; ralph() { node "$CLI" "$@"; echo "[exit $?]"; }', 'Enter');
  return { screen, press, see };
}

test('a chat builds up context, asks before it acts, survives Ctrl-C, and can be reverted and resumed', async () => {
  const { project, requests } = await projectWithModel(
    [
      { text: 'I will replace it.', ...call('write_file', { path: 'a.txt', content: 'new\n' }) },
      call('ask_user', { question: 'Which colour?' }),
      done('Replaced.'),
      call('run_command', { command: 'echo $$ > "$NOTES/pid"; sleep 600' }),
      { text: 'Nothing is running.' },
    ],
    { 'a.txt': 'old\n' },
  );
  const { screen, press, see } = await terminalIn(project);
  await press('ralph agent --checkpoint start', 'Enter');
  await see(/\n>$/);

  await press('eplace a.txt', 'Home');
  await see(/> eplace a\.txt$/);
  await press('R');
  await see(/> Replace a\.txt$/);
  await press('Enter');
  await see(/plan +I will replace it\.\nact +write_file a\.txt\n.*\n +-old\n +\+new\nOverwrite a\.txt\? \[y\/N\]$/);
  expect(await screen('-e')).toContain('\u001b[32m+new');
  await press('y', 'Enter');
  await see(/Which colour\?\n\?$/);
  await press('Blue', 'Enter');
  await see(/Done: Replaced\.\n.*360 tokens, cost \$0\.\d+\n\n>$/);
  expect([project.read('a.txt'), requests[2]!.latest]).toEqual(['new\n', 'Blue']);

  await press('Up');
  await see(/> Replace a\.txt$/);
  await press(' again', 'Enter');
  await see(/any later command in this session\? \[y\/N\]$/);
  await press('y', 'Enter');
  const command = Number(await until(() => project.note('pid')));
  await see(/ Working$/);
  await press('C-c');
  await see(/Cancelled\.\n.*\n\n>$/);
  expect(() => process.kill(command, 0)).toThrow();

  await press('What runs?\rTell me.\r');
  await see(/Nothing is running\.[^]*\n>$/);
  expect(requests[4]!.text).toMatch(/Replace a\.txt\n[^]*Blue[^]*again[^]*cut off[^]*What runs\?\nTell me\.$/);
  await press('C-d');
  await see(/\[exit 0\]$/);

  project.write({ 'since.txt': '' });
  expect(await project.cli(['checkpoint', 'revert', 'start', '--no-confirm'])).toMatchObject({ exitCode: 2 });
  await press('ralph checkpoint revert 1 --no-confirm', 'Enter');
  await see(/changed +a\.txt\n +added +since\.txt\nRevert the files and the conversation.*\[y\/N\]$/);
  await press('y', 'Enter');
  await see(/Reverted\..*\n\[exit 0\]$/);
  expect([project.read('a.txt'), project.has('since.txt')]).toEqual(['old\n', false]);

  // Undoing the revert brings the conversation back too.
  await press('ralph checkpoint revert before-revert', 'Enter');
  await see(/\[y\/N\]$/);
  await press('y', 'Enter');
  await see(/revert 3 .*\n\[exit 0\]$/);
  await press('ralph agent', 'Enter');
  await see(/Resume session \w+ \(answered: What runs\? Tell me\.\)\? \[y\/N\]$/);
  await press('y', 'Enter');
  await see(/Resumed session[^]*\n>$/);
  await press('quit', 'Enter');
  await see(/quit\n\[exit 0\]$/);
});
