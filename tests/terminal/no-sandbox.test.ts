import { expect, test } from '@jest/globals';
import { HONEST, planOf, Project } from '../support/project.js';
import { NONE_WORKS } from '../lib/sandbox/support.js';
import { terminalIn } from './terminal.js';

test.each([
  { answer: 'Enter', exitCode: 2, landed: [] },
  { answer: 'y', exitCode: 0, landed: ['T1'] },
])(
  'where no sandbox works, a new run asks, and $answer ends in exit $exitCode',
  async ({ answer, exitCode, landed }) => {
    const project = new Project({ 'prd.json': planOf(1) });
    Object.assign(project.env, NONE_WORKS, { AGENT: HONEST });
    const { press, see } = await terminalIn(project);

    await press('ralph start --agent-cmd "$AGENT"', 'Enter');
    await see(/No sandbox works here[^]*Start without a sandbox\?/);
    await press(answer);
    await see(new RegExp(`\\[exit ${exitCode}\\]$`));
    expect(project.landed()).toEqual(landed);
  },
);
