import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { parse } from 'smol-toml';
import { Project } from '../../support/project.js';

const app = { 'package.json': { scripts: { test: 'node --test' } }, 'docs/notes.md': '' };

test.each([
  [app, '.', [expect.stringMatching(/^npm .*test/)]],
  [app, 'docs', [expect.stringMatching(/^cd \.\. && npm .*test/)]],
  [{}, '.', undefined],
])('init writes the checks of %j, from %s', async (files, cwd, checks) => {
  const project = new Project(files);
  expect((await project.cliHere(['init'], { cwd })).exitCode).toBe(0);
  expect(parse(project.read(`${cwd}/.ralph.toml`)).checks).toEqual(checks);
});

test('init --skills installs our text for both agents, and overwrites nothing', async () => {
  const project = new Project({ '.ralph.toml': '# Mine', '.claude/skills/prd/SKILL.md': 'Mine' });
  const { stdout } = await project.cliHere(['init', '--skills']);
  expect(stdout).toContain('Kept .ralph.toml');
  expect([project.read('.ralph.toml'), project.read('.claude/skills/prd/SKILL.md')]).toEqual(['# Mine', 'Mine']);
  for (const path of ['.claude/skills/ralph', '.agents/skills/ralph', '.agents/skills/prd'])
    expect(project.read(`${path}/SKILL.md`)).toBe(readFileSync(`${path.replace(/^\.\w+\//, '')}/SKILL.md`, 'utf8'));
});
