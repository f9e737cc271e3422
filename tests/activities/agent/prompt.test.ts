import { expect, test } from '@jest/globals';
import { runLoop } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';
import { agentThat, say } from '../../support/scripts.js';

test('an agent is told its task, the plan, the patterns, what is done and what went wrong, with the stable part first', async () => {
  const plan = {
    ...planOf(2, { T2: { description: 'Sort the list.', acceptanceCriteria: ['Ties keep their order'] } }),
    description: 'A to-do app.',
  };
  const project = new Project({ 'prd.json': plan });
  const agent = agentThat({
    'T1:1': `${HONEST}; ${say({ patterns: ['Use the store'] })}`,
    'T2:1': `touch broken; ${say({ summary: 'Sorted it.' })}`,
    'T2:2': `rm broken; ${HONEST}`,
  });
  await runLoop(project, agent, { checks: ['test ! -e broken || { echo "ties were swapped" | tr a-z A-Z; exit 1; }'] });

  const [first, retry] = ['T1-1', 'T2-2'].map((name) => project.note(`prompt-implement-${name}`));
  expect(retry).toMatch(
    /A to-do app[^]*Do not run them in full[^]*Use the store[^]*T1: Task 1 \(T1.txt\)[^]*Sort the list[^]*Ties keep their order[^]*Sorted it[^]*TIES WERE SWAPPED/,
  );
  expect(retry.startsWith(first.slice(0, first.indexOf('## Your task')))).toBe(true);
});

test('a prompt stays under 8 kB, and says where the rest of each long part is', async () => {
  const long = (word) => `${word} ünïcode `.repeat(3000);
  const project = new Project({
    'prd.json': { ...planOf(1, { T1: { description: long('task') } }), description: `${long('context')}THE END` },
    'progress.txt': `## Codebase Patterns\n${`- ${long('pattern').slice(0, 90)}\n`.repeat(300)}`,
  });
  const readRest = `cat "$(sed -n 's/.*The rest is in \\(.*about-the-plan.md\\))/\\1/p' "$NOTES/prompt-implement-T1-2")" > "$NOTES/rest"`;
  const agent = agentThat({
    'T1:1': `${HONEST}; ${say({ outcome: 'partly', summary: long('said') })}`,
    'T1:2': readRest,
  });
  await runLoop(project, agent);

  const prompt = project.note('prompt-implement-T1-2');
  expect(Buffer.byteLength(prompt)).toBeLessThan(8000);
  expect(prompt).toMatch(/The rest is in progress.txt[^]*The rest is in .*prd.json, from line \d+/);
  expect(project.note('rest')).toContain('THE END');
});

test("a failed attempt moves a task to the next model, the last one stays, and a task's own model wins", async () => {
  const project = new Project({ 'prd.json': planOf(3, { T3: { model: 'own' } }) });
  const agent = `echo "$RALPH_TASK_ID $RALPH_MODEL" >> "$NOTES/models"; ${agentThat({ 'T1:[12]': 'exit 1' })}`;
  await runLoop(project, agent, { models: 'small,large' });
  expect(project.note('models')).toBe('T1 small\nT1 large\nT1 large\nT2 small\nT3 own\n');
});
