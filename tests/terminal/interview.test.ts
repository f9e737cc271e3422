import { expect, test } from '@jest/globals';
import { Project } from '../support/project.js';
import { terminalIn } from './terminal.js';

test('plan new offers choices, takes free text, and passes both on', async () => {
  const project = new Project({});
  const questions = [{ question: 'For whom?', choices: ['Staff', 'Customers'] }, { question: 'When?' }];
  project.leaveNote('answer-1', JSON.stringify(questions));
  project.leaveNote('answer-2', '# PRD: Due dates\n\nAcceptance criteria:\n\n- It lists them\n');
  project.leaveNote(
    'agent',
    '#!/bin/sh\ncd "$NOTES"; echo >> calls; n=$(grep -c "" calls); cat > prompt-$n; cat answer-$n',
  );
  const { press, see } = await terminalIn(project);

  await press('ralph plan new dates --agent-cmd "$NOTES/agent"', 'Enter');
  await see(/For whom\?\n.*Staff\n.*Customers\n.*Something else/);
  await press('Down', 'Enter');
  await see(/◆ +When\?/);
  await press('Next week', 'Enter');
  await see(/\[exit 0\]$/);
  expect(project.note('prompt-2')).toMatch(/answer: Customers[^]*answer: Next week/);
});
