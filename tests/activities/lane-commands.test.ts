import { expect, test } from '@jest/globals';
import { orIfInterrupted, prepareLane } from '../../src/activities/lane-commands.js';
import { openLocalServices } from '../../src/activities/open-services.js';
import { findNetworkFailure } from '../../src/workspace/lanes/setup/network-failure.js';
import { writeFiles } from '../support/folders.js';
import { runLoop, withEnvironment } from '../support/loop.js';
import { HONEST, planOf, Project } from '../support/project.js';
import { projectWithLint } from './checks/support.js';

const OUTAGE = 'echo "npm error code ECONNRESET"; echo try >> "$NOTES/tries"; exit 1';

test('a set-up that the network fails once spends no attempt', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const setup = `if [ -e T1.txt ] && [ ! -e "$NOTES/tries" ]; then ${OUTAGE}; fi`;
  const { ending, said } = await runLoop(project, HONEST, { setup, checks: ['true'], attempts: 1 });
  expect([ending.kind, project.calls()]).toEqual(['complete', ['implement T1 1']]);
  expect(said).toContain('cannot reach the network');
});

test('a network that stays away halts the run, with its cause', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  const setup = `if [ -e "$NOTES/outage" ]; then ${OUTAGE}; fi`;
  const { run } = await runLoop(project, HONEST, { setup, max_iterations: 1 });
  project.leaveNote('outage');
  await withEnvironment(project, async () => {
    const services = await openLocalServices(run);
    const { base } = run.manifest;
    const preparing = services.lanes.borrow(base, (lane) =>
      prepareLane(services, lane, { files: base, head: base, log: 'logs/setup.log' }, services.stop.signal, [1, 1]),
    );
    expect(await orIfInterrupted<unknown>('no verdict', preparing)).toBe('no verdict');
    expect(services.recorder.state.halt?.message).toContain('cannot reach the network: npm error code ECONNRESET');
    services.repository.close();
  });
  expect(project.note('tries')).toBe('try\n'.repeat(3));
});

test.each([
  ['npm error code E503', true],
  ["fatal: unable to access 'https://example.com/': Could not resolve host: example.com", true],
  ['npm error code E404', false],
  ['ERR_PNPM_OUTDATED_LOCKFILE', false],
])('`%s` blames the network or does not', (line, expected) => {
  expect(findNetworkFailure(`Installing\n${line}\nFailed`)).toBe(expected ? line : undefined);
});

test('an old failure that a killed check had printed already is not counted twice', async () => {
  const kill = 'if [ -e T1.txt ] && mkdir "$NOTES/killed" 2>/dev/null; then kill -9 0; fi';
  const project = projectWithLint('tsc', 1, {});
  const oldFailure = 'echo "old.ts(1,1): error TS7005: It has an any type."';
  writeFiles(project.notes, { 'bin/tsc': `#!/bin/sh\n${oldFailure}; ${kill}; exit 2\n` });
  const { ending, said } = await runLoop(project, HONEST, { attempts: 1 });
  expect([ending.kind, project.landed()]).toEqual(['complete', ['T1']]);
  expect(said).not.toContain('flaky');
});
