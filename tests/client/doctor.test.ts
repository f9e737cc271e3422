import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { NONE_WORKS } from '../lib/sandbox/support.js';
import { writeFiles } from '../support/folders.js';
import { Project } from '../support/project.js';
import { hasSandbox } from '../support/sandbox.js';

/** With no other agents on PATH than those given, whatever this machine has. */
function pathWith(project: Project, tools: string[]) {
  const programs = Object.fromEntries(tools.map((tool) => [tool, '#!/bin/sh\necho ran >> "$NOTES/calls"\n']));
  return { PATH: `${writeFiles(join(project.notes, 'tools'), programs)}:${project.env.PATH}` };
}

const doctor = (project: Project, tools: string[], env = {}, args = ['--json']) =>
  project.cliHere(['doctor', ...args], { env: { ...pathWith(project, tools), ...env } });

const bySubject = (stdout: string) =>
  Object.fromEntries(JSON.parse(stdout).findings.map(({ subject, state, detail }) => [subject, `${state}: ${detail}`]));

test('a sound project passes, and its checks are tried in a lane', async () => {
  const project = new Project({ 'package.json': { scripts: { test: 'pwd >> "$NOTES/checked"' } } });
  const { exitCode, stdout } = await doctor(project, ['gemini', 'codex']);

  expect(bySubject(stdout)).toEqual({
    settings: 'ok: valid',
    git: expect.stringMatching(/^ok: git version/),
    temporal: `ok: the namespace default at ${project.env.TEMPORAL_ADDRESS}`,
    sandbox: hasSandbox() ? `ok: ${process.env.RALPH_SANDBOX}` : expect.stringMatching(/^note: None/),
    agent: 'ok: codex',
    installed: 'ok: codex, gemini',
    checks: expect.stringMatching(/^ok: npm (run )?test/),
    rehearsal: 'ok: the set-up, the checks and a trial commit pass in a lane',
  });
  expect(existsSync(project.note('checked').trim())).toBe(false);
  expect(project.note('checked')).toMatch(/\/app\n$/);
  expect([exitCode, JSON.parse(stdout).ok, project.calls()]).toEqual([0, true, []]);
});

test('a missing Temporal CLI and missing checks are notes, and nothing is downloaded', async () => {
  const project = new Project({ 'README.md': '' });
  const { exitCode, stdout } = await doctor(project, ['pi'], { TEMPORAL_ADDRESS: '' }, []);

  expect(stdout).toMatch(/^note +temporal +The Temporal CLI is not on this machine/m);
  expect(stdout).toMatch(/^note +checks +None found/m);
  expect([exitCode, existsSync(join(project.home, 'bin'))]).toEqual([0, false]);
});

test('every problem is named at once, each with its cure', async () => {
  const project = new Project({ '.ralph.toml': 'colour = true\n' });
  rmSync(join(project.root, '.git'), { recursive: true });
  const { exitCode, stdout } = await doctor(project, [], { TEMPORAL_NAMESPACE: 'missing' });

  expect(bySubject(stdout)).toMatchObject({
    settings: expect.stringMatching(/^problem: .*colour is not a setting/),
    git: expect.stringMatching(/^problem: .*git init/),
    temporal: expect.stringMatching(/^problem: .*Create the namespace missing/s),
    agent: expect.stringMatching(/^problem: No coding agent is installed/),
  });
  expect([exitCode, JSON.parse(stdout).ok]).toEqual([2, false]);
});

test('the reviewer and the fallback are checked too', async () => {
  const project = new Project({ '.ralph.toml': 'tool = "pi"\nreviewer_tool = "gemini"\nfallback = "codex"\n' });

  expect(bySubject((await doctor(project, ['pi', 'gemini'])).stdout)).toMatchObject({
    reviewer: 'ok: gemini',
    fallback: expect.stringContaining('problem: codex is not installed'),
  });
});

test('it takes the flags of start, and finds what would stop the run', async () => {
  const project = new Project({ Makefile: 'lint:\n\t@false\n' });
  const refused = await doctor(project, [], {}, ['--json', '--agent-cmd', 'true']);
  expect([refused.exitCode, bySubject(refused.stdout).rehearsal]).toEqual([2, expect.stringContaining('--allow-red')]);
  const allowed = await doctor(project, [], {}, ['--json', '--agent-cmd', 'true', '--allow-red']);
  expect([allowed.exitCode, bySubject(allowed.stdout).rehearsal]).toEqual([
    0,
    expect.stringMatching(/^note: Already failing/),
  ]);
});

test('where no sandbox works, that is said once, with the cure', async () => {
  const project = new Project({ 'README.md': '' });
  // A process looks for a sandbox only once.
  const { exitCode, stdout } = await project.cli(['doctor', '--json'], {
    env: { ...pathWith(project, ['pi']), ...NONE_WORKS },
  });
  const { sandbox, rehearsal } = bySubject(stdout);

  expect([exitCode, sandbox, rehearsal]).toEqual([2, expect.stringMatching(/^problem: .*--no-sandbox/s), undefined]);
});

(hasSandbox() ? test : test.skip)('a path that the sandbox refuses is named with the line that opens it', async () => {
  const project = new Project({ 'README.md': '' });
  const { stdout } = await doctor(project, ['pi'], {}, ['--json', '--setup', 'mkdir ~/.tool']);

  expect(bySubject(stdout).rehearsal).toContain('add write = ["~/.tool"] under [sandbox]');
});
