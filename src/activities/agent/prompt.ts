import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../lib/files.js';
import { oneLine } from '../../lib/text.js';
import type { Task } from '../../plan/types.js';
import { getStandard, mustPass } from '../../run/check-standards.js';
import { findMerge } from '../../run/merges.js';
import type { RunState } from '../../run/run-state.js';
import { listChecks } from '../checks/list-checks.js';
import { pathForAgent, readPlanFile, resultFilePath, type Assignment, type PromptNeeds } from './assignment.js';
import { describeEarlierTasks, listAttemptSections, listProjectSections } from './implementer-sections.js';
import { describeLackingTasks } from './lacking-tasks.js';
import { fitSections, section, type PromptSection } from './prompt-sections.js';
import { listReviewSections } from './reviewer-sections.js';

/** However long the run or the plan. The user's own instructions come on top of it. */
const PROMPT_BYTES = 7900;
/** The rest of the prompt makes room for this much of the user's guidance. */
const GUIDANCE_BYTES = 1500;

/** What an agent is told, with the parts that are the same for every task first. */
export async function buildPrompt(
  run: PromptNeeds,
  assignment: Assignment,
): Promise<{ prompt: string; env: Record<string, string | undefined> }> {
  const { step, plan, task, base, notes } = assignment;
  const { state } = run.recorder;
  const source = pathForAgent(task.file, assignment);
  const isSpec = plan.format === 'specs' && !findMerge(run.recorder.state, task.key);
  const checks = await listChecks(run, base, task);
  const own = [
    describeTask(task, source, isSpec),
    describeLackingTasks(assignment),
    section('A question for the user', [
      assignment.record.question && `An earlier attempt asked: ${assignment.record.question}`,
    ]),
    describeGuidance(state, task),
  ];
  const sections =
    step === 'implement'
      ? [
          ...(await listProjectSections(run, assignment, checks)),
          describeEarlierTasks(state, assignment),
          ...own,
          ...listAttemptSections(run, assignment),
        ]
      : [...own, ...(await listReviewSections(run, assignment))];

  const { prompt: templatePath } = run.stored.manifest.planPaths;
  const template = step === 'implement' && templatePath ? await readPlanFile(run, templatePath, base) : undefined;
  const names = step === 'implement' ? [template ? 'override' : 'implement', 'task'] : [step];
  const ours = names
    .map(readPromptFile)
    .join('\n')
    .replace('{{result}}', () => resultFilePath(notes));
  const fitted = fitSections(sections, PROMPT_BYTES - Buffer.byteLength(ours), notes);
  const binding = checks.filter(({ name }) => mustPass(getStandard(state.checkStandards, name)));
  return {
    // An agent would run a prompt that begins with a slash as a command.
    prompt: ['# Ralph', template, ours.replace('{{sections}}', () => fitted)].filter(Boolean).join('\n\n'),
    env: {
      RALPH_TASK_ID: task.id.replaceAll('\0', ''),
      RALPH_TASK_TITLE: task.title.replaceAll('\0', '').slice(0, 10_000),
      RALPH_PLAN: task.file !== plan.path ? join(source, '..') : source,
      RALPH_SPEC: isSpec ? source : undefined,
      RALPH_RESULT: resultFilePath(notes),
      RALPH_CHECKS: JSON.stringify(
        binding.map(({ command, folder, kind }) => ({ command, folder, found: kind !== 'named' })),
      ),
    },
  };
}

const readPromptFile = (name: string): string => readFileSync(packageFile('prompts', `${name}.md`), 'utf8');

/** A spec is given by its path, since a pasted one makes agents add what nobody asked for. */
function describeTask(task: Task, source: string, isSpec: boolean): PromptSection {
  const heading = `Task ${oneLine(task.id)}: ${oneLine(task.title, 200)}\n`;
  if (isSpec) return section('Your task', [heading, `Its spec is ${source}. Read no other spec.`]);
  const isTitleCut = oneLine(task.title).length > 200;
  return section('Your task', [heading, isTitleCut && task.title, task.text], {
    source: `${source}, from line ${task.line}`,
  });
}

/** None of it is ever cut, since the run counts guidance as seen once an agent has begun after it. */
function describeGuidance({ steering }: RunState, task: Task): PromptSection {
  const given = steering.filter((each) => (each.task ?? task.key) === task.key).map(({ text }) => `- ${text}`);
  return section('Guidance from the user', given, { staysWhole: true, mostBytes: GUIDANCE_BYTES });
}
