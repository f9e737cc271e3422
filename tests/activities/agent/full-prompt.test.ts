// What a prompt keeps when it has no room for everything.
import { expect, test } from '@jest/globals';
import { steerRun } from '../../../src/client/steer.js';
import { resumeLoop, runLoop, withEnvironment } from '../../support/loop.js';
import { HONEST, planOf, Project } from '../../support/project.js';
import { agentThat, say } from '../../support/scripts.js';

const lines = (count, line) => Array.from({ length: count }, (_, place) => line(place + 1));
const OLD_PATTERNS = lines(60, (number) => `- Old pattern ${number} holds for every part of the project\n`).join('');
const STORY = `${'The task says a good deal. '.repeat(40)}THE LAST CRITERION`;

/** The prompt of an attempt that follows a question, in a plan whose context and patterns are too long for it. */
async function promptAfter(guidance: string[]): Promise<string> {
  const project = new Project({
    'prd.json': { ...planOf(1, { T1: { description: STORY } }), description: 'Context. '.repeat(500) },
    'progress.txt': `## Codebase Patterns\n${OLD_PATTERNS}`,
  });
  const { run } = await runLoop(project, agentThat({ 'T1:1': say({ outcome: 'question', summary: 'Which one?' }) }));
  for (const text of guidance) await withEnvironment(project, () => steerRun(run, text));
  await resumeLoop(project, run);
  return project.note('prompt-implement-T1-2');
}

test('the oldest patterns are cut first, and the newest stays although a subsection follows it', async () => {
  const project = new Project({
    'prd.json': planOf(2),
    'progress.txt': `## Codebase Patterns\n${OLD_PATTERNS}\n### Styles\n${'- Use the theme\n'.repeat(100)}`,
  });
  await runLoop(project, agentThat({ 'T1:1': `${HONEST}; ${say({ patterns: ['Use the new store'] })}` }));

  const prompt = project.note('prompt-implement-T2-1');
  expect(prompt).toMatch(/- Use the new store\n- Old pattern 60 [^]* of the project\n…\n.*The rest is in progress.txt/);
  expect(prompt).not.toContain('Old pattern 1 ');
});

test('patterns that are all in subsections stay under their headings when they are cut', async () => {
  const project = new Project({
    'prd.json': planOf(1),
    'progress.txt': `## Codebase Patterns\n### Only in tests\n- Mock the clock\n\n### Elsewhere\n${OLD_PATTERNS}`,
  });
  await runLoop(project, agentThat({}));
  expect(project.note('prompt-implement-T1-1')).toMatch(/### Only in tests\n- Mock the clock\n[^]*The rest is in/);
});

test("the plan's context and the patterns make room for guidance, and the task does not", async () => {
  const guidance = `${'Mind this. '.repeat(125)}THE LAST WORD`;
  const prompt = await promptAfter([guidance]);
  expect(prompt).toContain(guidance);
  expect(prompt).toContain(STORY);
  expect(Buffer.byteLength(prompt)).toBeLessThan(8000);
});

test('no guidance is cut, however much there is', async () => {
  const guidance = lines(12, (number) => `${'Mind this. '.repeat(80)}Rule ${number}.`);
  const prompt = await promptAfter(guidance);
  expect(guidance.filter((text) => !prompt.includes(text))).toEqual([]);
  expect(prompt).toContain(STORY);
});
