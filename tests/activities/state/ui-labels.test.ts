import { expect, test } from '@jest/globals';
import { shortenCause } from '../../../src/activities/state/ui-labels.js';

test.each([
  ['npm test', 'npm test'],
  [`DB='a b'c npm test --key=d`, 'DB=… npm test --key=…'],
  ['make lint; cat .env', 'make lint…'],
  ['test `cat .env` = x', 'test…'],
  [`run ${'a'.repeat(60)}`, `run ${'a'.repeat(35)}…`],
])('history names the check %s by its beginning', (command, shown) => {
  expect(shortenCause(`The check \`${command}\` failed.`, [command])).toBe(`The check “${shown}” failed.`);
});
