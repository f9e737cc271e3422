import { existsSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { cleanRun } from '../../../src/client/clean.js';
import { runLoop, withEnvironment } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';
import { hasSandbox } from '../../support/sandbox.js';

const testInSandbox = hasSandbox() ? test : test.skip;
const NOTE_FOLDER = 'touch "$TMPDIR/cache" && echo "$TMPDIR" >> "$NOTES/folders"';
const listFolders = (project: Project) => [...new Set(project.note('folders').trim().split('\n'))];

testInSandbox("a complete run removes its lanes' temporary folders", async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  await runLoop(project, `${NOTE_FOLDER}; ${HONEST}`, { checks: [NOTE_FOLDER] });

  expect(listFolders(project).length).toBeGreaterThan(1);
  expect(listFolders(project).filter(existsSync)).toEqual([]);
});

testInSandbox('an unfinished run keeps them until it is cleaned', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const { run } = await runLoop(project, `${NOTE_FOLDER}; exit 1`, { attempts: 1 });
  expect(listFolders(project).map(existsSync)).toEqual([true]);

  await withEnvironment(project, () => cleanRun(run, async () => true));
  expect(listFolders(project).map(existsSync)).toEqual([false]);
});
