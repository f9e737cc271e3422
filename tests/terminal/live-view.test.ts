import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import which from 'which';
import { CLI, until } from '../support/project.js';
import { Recording } from '../reporting/recording.js';

const tmuxPath = which.sync('tmux', { nothrow: true });

(tmuxPath ? test : test.skip)('fits the terminal, survives a resize and honours NO_COLOR', async () => {
  const recording = new Recording(3, { tasks: { T1: { title: `A long title ${'界'.repeat(60)}` } } });
  const { root, env, notes } = recording.project;
  const unlock = recording.live();
  const options = { cwd: root, env: { ...env, NO_COLOR: '1' }, extendEnv: false };
  const tmux = (...args) => execa(tmuxPath, ['-u', '-f', '/dev/null', '-S', join(notes, 'tmux'), ...args], options);
  const screenWith = (pattern) =>
    until(async () => {
      const { stdout } = await tmux('capture-pane', '-p', '-e', '-S', '-');
      return pattern.test(stdout) && stdout;
    });

  await tmux('new-session', '-d', '-x', '80', '-y', '24', `node '${CLI}' status --watch; cat`);
  try {
    await screenWith(/░ 0\/3 running/);
    recording.begin('T2', 'line\n'.repeat(30), 2).finish('T2', { costUsd: 1.5, tokens: 2000 });
    recording.begin('T1', 'Edit a.js\n');
    const wide = await screenWith(/T1 +working .*A long title 界+…\n +Edit a\.js\nQueue: T2/);
    expect(wide).toContain('2.0k tokens, cost $1.50');
    expect(wide).not.toContain('\x1b');

    await tmux('resize-window', '-x', '44');
    recording.say('T1', 'Edit b.js\n');
    const narrow = await screenWith(/T1 +working .*…\n +Edit b\.js\nQueue: T2/);
    expect(narrow.match(/0\/3/g)).toHaveLength(1);
    expect(narrow.match(/│ line/g)).toHaveLength(30);

    recording.finish('T1').land('T1').land('T2').succeed('T3').end('complete');
    expect(await screenWith(/Complete: 3 of 3/)).not.toMatch(/[░█]|Queue/);
  } finally {
    unlock();
    await tmux('kill-server');
  }
});
