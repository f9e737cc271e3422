import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { laneEnv } from '../../../src/workspace/lanes/setup/env.js';
import { laneOf, repository } from '../support.js';

test("the environment leads into the lane and says nothing of the user's repository", () => {
  const checkout = repository({ 'src/a.py': '' });
  mkdirSync(join(checkout, 'tools'));
  const site = laneOf(checkout);
  const env = laneEnv(site, {
    PATH: `${checkout}/node_modules/.bin:${checkout}/tools:${checkout}-other:/bin`,
    PYTHONPATH: `${checkout}/src`,
    GIT_DIR: '.git',
    GIT_AUTHOR_NAME: 'Test',
    npm_config_local_prefix: checkout,
    npm_lifecycle_event: 'demo',
    npm_config_registry: 'mine',
  });
  expect(env).toEqual({
    PATH: `${site.lane}/node_modules/.bin:${checkout}/tools:${checkout}-other:/bin`,
    PYTHONPATH: `${site.lane}/src`,
    PYTHONDONTWRITEBYTECODE: '1',
    COMPOSE_PROJECT_NAME: expect.stringMatching(/^ralph-\w+$/),
    UV_LINK_MODE: expect.stringMatching(/copy|clone/),
    GIT_AUTHOR_NAME: 'Test',
    npm_config_registry: 'mine',
  });
});

test('each lane has a Compose project of its own', () => {
  const checkout = repository({});
  const names = [1, 2].map(() => laneEnv(laneOf(checkout), { COMPOSE_PROJECT_NAME: 'mine' }).COMPOSE_PROJECT_NAME);
  expect(new Set(['mine', ...names]).size).toBe(3);
});
