import { join } from 'node:path';
import { afterEach, expect } from '@jest/globals';
import { execa } from 'execa';
import { CLI, until, type Project } from '../support/project.js';

export const EMPTY_EDITOR = /─\n *\n─+$/;

let closeTerminal: (() => Promise<unknown>) | undefined;
afterEach(() => closeTerminal?.());

/** A shell in a tmux server of its own, where `ralph` runs our command and then shows its exit code. */
export async function terminalIn({ notes, root, env }: Project) {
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
  /** Types a message once the editor is there, and sends it. */
  async function say(message: string) {
    await see(EMPTY_EDITOR);
    await press('-l', message);
    await press('Enter');
    await until(async () => (await screen()).includes(`> ${message}`));
  }
  return { screen, press, see, say };
}
