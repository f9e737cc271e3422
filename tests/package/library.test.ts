import { resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { planOf, Project } from '../support/project.js';
import { agentThat, say } from '../support/scripts.js';

test("the library's example starts, watches and steers a run, and lets its process end", async () => {
  const project = new Project({ 'prd.json': planOf(3) });
  const agent = agentThat({ 'T2:1': say({ outcome: 'question', summary: 'Why?' }) });
  const args = [resolve('node_modules/tsx/dist/cli.mjs'), resolve('examples/library.ts'), agent];
  const { stdout } = await execa(process.execPath, args, { cwd: project.root, env: project.env, extendEnv: false });
  expect(stdout).toMatch(/^T1 landed as \w{7}\nT3 landed as \w{7}\nThe run is incomplete\.$/);
  expect(project.note('prompt-implement-T3-1')).toContain('Keep each change small.');
  expect((await project.status()).tasks[1].status).toBe('skipped');
});
