import { expect, test } from '@jest/globals';
import { writeFiles } from '../support/folders.js';
import { HONEST, planOf, Project } from '../support/project.js';
import { CLAUDE_DONE, installClaude } from '../support/scripts.js';

test("start says that a subscriber's exported key is not billed, and the agent does not get it", async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  writeFiles(project.notes, { '.claude.json': { oauthAccount: {} } });
  installClaude(project, `${HONEST}; echo "\${ANTHROPIC_API_KEY:+a key}" > given.txt\n${CLAUDE_DONE}`);

  const { exitCode, all } = await project.cli(['start'], { env: { ANTHROPIC_API_KEY: 'dummy-key' } });

  expect({ exitCode, all }).toEqual({ exitCode: 0, all: expect.stringContaining('claude uses your subscription') });
  expect(project.read('given.txt')).toBe('\n');
});
