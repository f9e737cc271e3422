// A run rehearses again when it is resumed after a problem, and when its settings change.
import { expect, test } from '@jest/globals';
import { runAgent } from '../../../src/activities/agent/run-agent.js';
import { checkCandidate } from '../../../src/activities/checks/check-candidate.js';
import { rehearse } from '../../../src/activities/checks/rehearsal.js';
import { commitCandidate } from '../../../src/activities/commit/build-candidate.js';
import { land } from '../../../src/activities/commit/land.js';
import { shutDown } from '../../../src/activities/state/shutdown.js';
import { syncAndPick } from '../../../src/activities/state/sync-and-pick.js';
import { runLoop, withServices } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';
import { projectWithTests } from './support.js';

test("a hook's tool that has since been installed is no longer said to be missing", async () => {
  const project = new Project({ 'prd.json': planOf(1), 'a.ts': 'old fault\n' });
  const hookThatRuns = (tool: string) => ({
    '.git/hooks/pre-commit': `#!/bin/sh\ngit diff --cached --quiet -- a.ts || ${tool}\n`,
  });
  project.write(hookThatRuns('no-such-linter'));
  expect((await runLoop(project, HONEST)).ending.message).toContain('A commit is refused');

  project.write(hookThatRuns('! grep fault a.ts'));
  expect((await runLoop(project, HONEST)).ending.kind).toBe('complete');
});

test('what a task mends stays mended if it lands during a rehearsal', async () => {
  const project = projectWithTests({ a: 'ok', b: 'ok', old: 'red' }, 2);
  const { checkStandards } = await withServices(project, 'echo ok > cases/old', {}, async (run) => {
    const { signal } = run.stop;
    const { tip, ready } = await syncAndPick(run, { working: [], stacked: [] });
    const [{ key, turn }] = ready;
    await runAgent(run, 'implement', { run: run.stored.id, task: key, turn, base: tip }, signal);
    const made = await commitCandidate(run, key, tip, signal);
    const commit = 'commit' in made ? made.commit : '';
    await checkCandidate(run, key, commit, false, signal);

    const settings = { ...run.readSettings(), check_timeout: 123_000 };
    // The rehearsal's check has to wait for the lock, and so for the landing.
    const { result } = await run.checkLock.run(true, async () => ({
      rehearsing: rehearse({ ...run, readSettings: () => settings }, signal),
      outcome: (await land(run, key, commit)).outcome,
    }));
    await result.rehearsing;
    const { state } = run.recorder;
    await shutDown(run);
    expect(result.outcome).toBe('landed');
    return state;
  });
  expect(checkStandards.get('make test')).toEqual({ allows: 'nothing' });
});
