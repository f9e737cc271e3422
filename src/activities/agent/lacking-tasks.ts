import { oneLine } from '../../lib/text.js';
import type { Assignment } from './assignment.js';
import { section, type PromptSection } from './prompt-sections.js';

const OWN_WORK = 'Other agents do these. Do none of their work, and put no stand-in in its place.';
const HOW_TO_WAIT =
  'If your task needs one of them, stop as soon as you know, with `"outcome": "needs", "needs": ["<its id>"]` as your result, and what you have found out in the summary. The next agent gets that and your files, and no attempt is spent.';

/** The earlier tasks whose work is not in an agent's files. The nearest come first, as the likeliest to be needed. */
export function describeLackingTasks({ step, plan, lacks = [] }: Assignment): PromptSection {
  const lacking = new Set(lacks);
  const lines = plan.tasks
    .filter(({ key }) => lacking.has(key))
    .map(({ id, title }) => `- ${oneLine(id, 40)}: ${oneLine(title, 60)}`)
    .reverse();
  const rules = lines.length ? [OWN_WORK, step === 'implement' && HOW_TO_WAIT] : [];
  return section('Earlier tasks that are not in your files', [...rules, ...lines], { mostBytes: 1100 });
}
