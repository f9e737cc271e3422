import { expect, test } from '@jest/globals';
import { Fleet } from '../support/fleet.js';
import { writeFiles } from '../support/folders.js';
import { HONEST, planOf, Project } from '../support/project.js';
import { CLAUDE_DONE, installClaude } from '../support/scripts.js';

test("start says that a subscriber's exported key is not billed, and the agent does not get it", async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  writeFiles(project.userHome, { '.claude.json': { oauthAccount: {} } });
  installClaude(project, `${HONEST}; echo "\${ANTHROPIC_API_KEY:+a key}" > given.txt\n${CLAUDE_DONE}`);

  const { exitCode, all } = await project.cliHere(['start'], { env: { ANTHROPIC_API_KEY: 'dummy-key' } });

  expect({ exitCode, all }).toEqual({ exitCode: 0, all: expect.stringContaining('claude uses your subscription') });
  expect(project.read('given.txt')).toBe('\n');
});

test('plan new says that the key is billed, before it asks', async () => {
  const project = new Project({});
  installClaude(project, 'exit 1');
  const { stderr } = await project.cliHere(['plan', 'new', 'dates', '--yes'], {
    env: { ANTHROPIC_API_KEY: 'dummy-key' },
  });
  expect(stderr).toMatch(/^claude is billed per token to ANTHROPIC_API_KEY.\nAsking claude/);
});

test("a fleet's worker says that its key is billed", async () => {
  const { laptop, origin } = new Fleet({ 'prd.json': planOf(1) });
  installClaude(laptop, `${HONEST}\n${CLAUDE_DONE}`);
  const env = { ANTHROPIC_API_KEY: 'dummy-key', RALPH_HOME: `${laptop.home}-worker` };
  const worker = laptop.cli(['worker', '--repo', origin], { cwd: laptop.notes, env });
  await laptop.cli(['start', '--fleet']).finally(() => worker.kill('SIGINT'));
  expect((await worker).stdout).toContain('claude is billed per token to ANTHROPIC_API_KEY.');
});
