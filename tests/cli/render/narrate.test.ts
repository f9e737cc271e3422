import { stripVTControlCharacters } from 'node:util';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { narrate } from '../../../src/cli/render/narrate.js';
import { Project } from '../../support/project.js';
import { jestOutput } from '../../reporting/branch-recording.js';
import { Recording } from '../../reporting/recording.js';

async function quoteFailure(output, failing?) {
  const result = { failing, failingCount: failing?.length };
  const { run } = new Recording(1).begin('T1').finish('T1').check('T1', 'failed', output, undefined, { result });
  const lines = await narrate(run, run.journal.entries.at(-1).events.at(-1));
  return stripVTControlCharacters(lines.slice(1).join('\n'));
}

test.each(['tap', 'spec'])("shows the assertion that failed in Node's %s output, not the counts", async (reporter) => {
  const source = "require('node:test')('adds', () => require('node:assert').strictEqual('found', 'wanted'));";
  const options = { cwd: new Project({ 'a.test.cjs': source }).root, reject: false };
  const quoted = await quoteFailure((await execa('node', ['--test', `--test-reporter=${reporter}`], options)).stdout);
  expect(quoted).toMatch(/adds\n.*Expected .*\+ 'found'.*- 'wanted'/s);
  expect(quoted).not.toContain('duration_ms');
});

test('leaves out a test that was red before the run', async () => {
  const output = jestOutput({ 'is old': 'Broken for ages', 'is new': 'Just broken' });
  expect(await quoteFailure(output, ['tests/cart.test.js › is new'])).toBe(
    '│ tests/cart.test.js › is new\n│   Just broken',
  );
});

test('shows the end of a check that failed for another reason than its old failures', async () => {
  const output = `${jestOutput({ 'is old': 'Broken for ages' })}Segmentation fault\n`;
  expect(await quoteFailure(output, [])).toMatch(/│ Segmentation fault$/);
});

test('counts the failing tests that it does not show', async () => {
  expect(await quoteFailure(jestOutput({ a: '1', b: '2', c: '3', d: '4' }))).toMatch(/› c\n│ {3}3\n│ And 1 more\.$/);
});

test('shows the end of any other output', async () => {
  expect(await quoteFailure('it is broken\n')).toBe('│ it is broken');
});
