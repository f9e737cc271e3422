import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { Project } from '../support/project.js';

test('the demo catches the bad first try, lands every story, and shows the commits and the link', async () => {
  const { env, notes } = new Project({ 'README.md': '' }, { ownServer: true });
  const run = (...args: string[]) =>
    execa(process.execPath, args, { env: { ...env, TMPDIR: notes }, extendEnv: false });
  try {
    const { stdout } = await run('--import', 'tsx', 'examples/demo.ts');
    expect(stdout).toContain('The agent is a script');
    expect(stdout).toContain('The check `npm test` failed');
    const ending = stdout.slice(stdout.indexOf('The commits in'));
    expect(ending.match(/feat: \S+/g)).toEqual([1, 2, 3, 4].map((number) => `feat: US-00${number}`));
    expect(ending).toMatch(/Web UI: http:\S+$/);
  } finally {
    await run('dist/cli/main.js', 'server', 'stop');
  }
});
