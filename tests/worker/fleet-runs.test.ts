import { afterEach, expect, test } from '@jest/globals';
import { Fleet } from '../support/fleet.js';
import { HONEST, planOf } from '../support/project.js';
import { waitFor } from '../support/scripts.js';

let fleet: Fleet;
afterEach(() => fleet.close());

test('a fleet whose rehearsal fails ends, although its first agent has finished work that cannot be committed', async () => {
  const scripts = { test: `${waitFor('worked')}; exit 1` };
  fleet = new Fleet({ 'prd.json': planOf(1), 'package.json': JSON.stringify({ scripts }) });
  fleet.worker('a', `${HONEST}; touch "$NOTES/worked"`);
  const ended = await fleet.laptop.cliHere(['start', '--fleet']);
  expect(ended).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('fails before any task has begun') });
  expect(fleet.laptop.calls()).toEqual(['implement T1 1']);
});
