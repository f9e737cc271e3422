// Stands in for Claude Code in the guides. It copies the demo's prepared solutions, and reports a fixed cost.
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const { RALPH_TASK_TITLE: title, RALPH_ATTEMPT: attempt, RALPH_RESULT: result, SLOW_TASK, NOTES } = process.env;
const example = (path) => fileURLToPath(new URL(`../../examples/${path}`, import.meta.url));

// The first process on the slow task works until it is stopped.
if (title === SLOW_TASK && !existsSync(join(NOTES, 'slow'))) {
  writeFileSync(join(NOTES, 'slow'), 'begun');
  await sleep(600_000);
}

const { userStories } = JSON.parse(readFileSync(example('todo/prd.json'), 'utf8'));
const solution = example(`solutions/${userStories.find((story) => story.title === title).id}`);
cpSync(solution, '.', { recursive: true });
if (attempt === '1' && existsSync(`${solution}-first-try`)) cpSync(`${solution}-first-try`, '.', { recursive: true });

const summary = `${title}, with tests.`;
writeFileSync(result, JSON.stringify({ outcome: 'finished', summary }));
const usage = { input_tokens: 45_000, output_tokens: 3_000 };
console.log(JSON.stringify({ type: 'result', subtype: 'success', result: summary, total_cost_usd: 0.4, usage }));
