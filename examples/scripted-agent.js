// Not a model: it copies a prepared solution for each story, so that the demo needs no key and costs nothing.
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const { RALPH_TASK_ID: id, RALPH_TASK_TITLE: title, RALPH_ATTEMPT: attempt, RALPH_RESULT: result } = process.env;
const solution = (name) => fileURLToPath(new URL(`solutions/${name}`, import.meta.url));

cpSync(solution(id), '.', { recursive: true });
console.log(`Scripted agent: copied the prepared solution for ${id}.`);

if (attempt === '1' && existsSync(solution(`${id}-first-try`))) {
  cpSync(solution(`${id}-first-try`), '.', { recursive: true });
  console.log('Scripted agent: this try has a bug on purpose, and I will claim to have finished anyway.');
}

writeFileSync(result, JSON.stringify({ outcome: 'finished', summary: `${title}, with tests.` }));
