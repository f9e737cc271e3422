import { expect, test } from '@jest/globals';
import { recordAgentResult } from '../../../src/activities/agent/record-result.js';
import { openLocalServices } from '../../../src/activities/open-services.js';
import { openLane } from '../../../src/workspace/lanes/prepare.js';
import { writeFiles } from '../../support/folders.js';
import { runLoop, withEnvironment } from '../../support/loop.js';
import { planOf, Project } from '../../support/project.js';

test('after a reboot, files that an agent called finished are kept for the user and never land', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const { run } = await runLoop(project, 'exit 1', { max_iterations: 1 });
  await withEnvironment(project, async () => {
    const before = await openLocalServices(run);
    const start = run.journal.entries.flatMap(({ events }) => events).find((event) => event.type === 'agent-started')!;
    const lane = before.lanes.take(start.files);
    await openLane(before.lanes, lane, { files: start.files, head: start.base });
    before.recorder.record({ ...start, job: '2', lane: lane.number });
    writeFiles(lane.root, { 'work.txt': 'cut sh' });
    writeFiles(lane.home, { 'lane.json': { boot: 'an earlier one', copied: [] } });
    before.repository.close();

    const after = await openLocalServices(run);
    const report = { statement: { outcome: 'finished', summary: '' }, usage: {}, finalText: '' };
    const result = { end: 'exited', exitCode: 0, elapsedMs: 1, tail: '', report } as never;
    await recordAgentResult(after, { key: 'T1', job: '2', start, lane: after.lanes.get(lane.number), result });
    after.repository.close();
  });

  const { said } = await runLoop(project, 'test ! -e work.txt && echo whole > work.txt', { max_iterations: 9 });
  expect(project.git('show', 'HEAD:work.txt')).toBe('whole');
  expect(project.git('show', `${/is kept as (\S+)/.exec(said)?.[1]}:work.txt`)).toBe('cut sh');
});
