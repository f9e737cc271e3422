import { expect, test } from '@jest/globals';
import { Command } from 'commander';
import { addAgentFlags, addRuleFlags, addUnsetFlag, readSettingFlags } from '../../src/cli/flags.js';
import { withFlags } from '../../src/lib/config/settings.js';

const read = (line: string) =>
  readSettingFlags(
    addUnsetFlag(addRuleFlags(addAgentFlags(new Command())))
      .exitOverride()
      .parse(line.split(' '), { from: 'user' })
      .opts(),
  );

test.each([
  ['--check a --check b', { checks: ['a', 'b'] }],
  ['--plan-checks', { plan_checks: true }],
  ['--setup make', { setup: 'make' }],
  ['--review plan --review result', { review: ['plan', 'result'] }],
  ['--reviewer-cmd judge', { reviewer_cmd: 'judge' }],
  ['--fallback amp', { fallback: 'amp' }],
  ['--keep-going', { keep_going: true }],
  ['--budget 0.5', { budget: 0.5 }],
  ['--token-budget 400', { token_budget: 400 }],
  ['--iterations 3', { max_iterations: 3 }],
  ['--timeout 5s', { timeout: 5000 }],
  ['--idle-timeout 2s', { idle_timeout: 2000 }],
])('%s gives its setting', (line, settings) => {
  expect(withFlags({}, read(line))).toMatchObject(settings);
});

test('--unset drops a setting', () => {
  expect(read('--unset max-iterations')).toMatchObject({ max_iterations: null });
});
