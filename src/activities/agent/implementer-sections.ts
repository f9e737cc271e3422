// What an implementer is told, so that it has to read neither the plan nor the progress file.
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { listSome } from '../../lib/lists.js';
import { oneLine } from '../../lib/text.js';
import { getTaskName } from '../../reporting/task-names.js';
import { getStandard, mustPass, type CheckStandard } from '../../run/check-standards.js';
import { listGuessedNeeds } from '../../run/next-step.js';
import { getRunFile } from '../../run/run-file.js';
import { getRecord, listCandidatesUnder, type RunState } from '../../run/run-state.js';
import type { Check } from '../../workspace/checks/types.js';
import { readPatterns } from '../commit/progress-file.js';
import { readPlanFile, type Assignment, type PromptNeeds } from './assignment.js';
import { section, type PromptSection } from './prompt-sections.js';

const RECENT_TASKS = 5;

/** These change little in a run. They come first, so that providers can cache them. */
export async function listProjectSections(
  run: PromptNeeds,
  assignment: Assignment,
  checks: Check[],
): Promise<PromptSection[]> {
  const { plan, base, lane } = assignment;
  const { planPaths } = run.stored.manifest;
  const { protect } = run.readSettings();
  const { checkStandards } = run.recorder.state;
  const progress = await readPlanFile(run, planPaths.progress, base);
  // A path from the repository's root is the same in every lane.
  const { pathInGit } = getRunFile(planPaths.progress);
  return [
    section('About the plan', [plan.context], { mostBytes: 1000 }),
    section('Checks', [
      checks.length
        ? 'The loop runs these on your work, and sends a failure back. Do not run them in full yourself: run only the tests and checks of what you changed.'
        : 'The project has no checks yet. The loop runs those that it gains.',
      ...checks.map(({ name }) => `- \`${name}\`${describeOldFailures(getStandard(checkStandards, name))}`),
    ]),
    section('Limits', [
      protect.length > 0 && `These paths may not change: ${protect.join(', ')}`,
      existsSync(join(lane.root, '.gitmodules')) && 'A change inside a submodule counts only if you commit it there.',
    ]),
    describePatterns(readPatterns(progress ?? ''), pathInGit && relative(lane.cwd, join(lane.root, pathInGit))),
  ];
}

/** The loop adds patterns at the end of the list, above any subsection. A newer one may correct an older one. */
function describePatterns(patterns: string, source: string | undefined): PromptSection {
  const whole = section('Codebase Patterns', [patterns], { mostBytes: 1100, source });
  if (whole.text.startsWith('#')) return whole;
  const [list = '', ...subsections] = whole.text.split(/\n+(?=#)/);
  const newestFirst = list.split(/\n+(?=[-*] )/).reverse();
  return { ...whole, textToCut: ['The newest first:', ...newestFirst, ...subsections].join('\n') };
}

function describeOldFailures(standard: CheckStandard): string {
  const { oldFailures } = standard;
  if (!oldFailures) return '';
  const names = oldFailures.length ? `: ${listSome(oldFailures)}` : '';
  return ` (it already failed before this run${names}. ${mustPass(standard) ? 'It has to pass' : 'Add no new failure'}.)`;
}

/** A line for each task that this one depends on, and for the latest others whose work is in its files. */
export function describeEarlierTasks(
  state: RunState,
  { task, base, onto, needs, lacks = [] }: Assignment,
): PromptSection {
  const queued = listCandidatesUnder(state, onto ?? base).map((candidate) => candidate.task);
  const latest = [...queued, ...state.landings.map((landing) => landing.task).reverse()].slice(0, RECENT_TASKS);
  const guessed = (listGuessedNeeds(state, task) ?? []).filter((key) => state.tasks.get(key)?.done);
  const lines = [...new Set([...task.dependsOn, ...guessed, ...needs, ...latest])]
    .filter((key) => key !== task.key && !lacks.includes(key))
    .map((key) => {
      const { id, title } = getTaskName(state, key);
      const files = getRecord(state, key).work?.files ?? [];
      return `- ${oneLine(id, 40)}: ${oneLine(title, 70)}${files.length ? ` (${oneLine(listSome(files, 4), 160)})` : ''}`;
    });
  return section('Tasks that are done', lines, { mostBytes: 900 });
}

export function listAttemptSections({ stored }: PromptNeeds, { task, record, conflicts }: Assignment): PromptSection[] {
  const { lastFailure: failure, approach, work } = record;
  const { summary, outcome } = record.reports.at(-1) ?? {};
  return [
    section('The approved approach', [approach?.approved && approach.text]),
    section('Earlier attempts', [
      work &&
        work.commit !== work.base &&
        'The files of the last attempt are here, and `git diff HEAD` shows them. Go on from them.',
      work && 'Your summary goes into the one commit of this task, so let it tell of all that the task has changed.',
      work && work.wording !== task.wording && 'The task has been reworded since then. Read it again.',
      Boolean(work?.ignored.length) &&
        `Git ignores these, so they are not committed and the checks do not see them: ${work?.ignored.join(', ')}`,
      Boolean(work?.withheld?.length) &&
        `These were left out of the commit, so the checks do not see them: ${work?.withheld?.join('; ')}`,
      conflicts.length > 0 &&
        `Resolve the conflicts in these files, keeping what both sides need: ${conflicts.join(', ')}`,
      conflicts.length > 0 &&
        `Binary and deleted files show no markers. The other side is in HEAD, and this task's in ${work?.commit}.`,
      outcome === 'needs' && 'The last attempt stopped to wait for earlier tasks.',
      summary && !failure?.message.includes(summary) && `The last attempt said: ${oneLine(summary, 600)}`,
    ]),
    section('What went wrong', [
      failure?.message,
      failure?.log && `Its whole output: ${stored.path(failure.log)}`,
      failure?.detail && `\n${failure.detail.replace(/^/gm, '    ')}`,
    ]),
  ];
}
