import { expect, jest, test } from '@jest/globals';
import { followRun } from '../../src/cli/render/follow.js';
import { withServices } from '../support/loop.js';
import { HONEST, planOf, Project } from '../support/project.js';
import { shutDown } from '../../src/activities/state/shutdown.js';

test('a notice that the command has printed already is left out, except from JSON', async () => {
  const run = await withServices(new Project({ 'prd.json': planOf(1) }), HONEST, {}, async (services) => {
    for (const notice of ['Who pays.', 'Other news.']) services.recorder.noticeOnce(notice);
    await shutDown(services);
    return services.stored;
  });
  async function listPrinted(json: boolean) {
    const write = jest.spyOn(process.stdout, 'write').mockReturnValue(true);
    await followRun(run, { json, shown: new Set(['Who pays.']) });
    const printed = write.mock.calls.join();
    write.mockRestore();
    return printed.match(/Who pays|Other news/g);
  }

  expect(await listPrinted(false)).toEqual(['Other news']);
  expect(await listPrinted(true)).toEqual(['Who pays', 'Other news']);
});
