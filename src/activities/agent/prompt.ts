import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { AgentStep } from '../../contract.js';
import { decode } from '../../lib/encoding.js';
import { packageFile, readIfThere } from '../../lib/files.js';
import { listSome } from '../../lib/lists.js';
import { oneLine } from '../../lib/text.js';
import { diskFiles } from '../../plan/load.js';
import type { Plan, Task } from '../../plan/types.js';
import { getStandard, mustPass, type CheckStandard } from '../../run/check-standards.js';
import { isInGit } from '../../run/manifest.js';
import { getFinishedWork, type TaskRecord } from '../../run/task-state.js';
import type { Lane } from '../../workspace/lanes/lane.js';
import { listChecks, type ListNeeds } from '../checks/list-checks.js';
import type { Needs } from '../services.js';

export type PromptNeeds = ListNeeds & Needs<'recorder'>;

export interface Assignment {
  step: AgentStep;
  plan: Plan;
  task: Task;
  record: TaskRecord;
  base: string;
  conflicts: string[];
  lane: Lane;
  /** A folder for what the prompt points at, and for the agent's result. */
  notes: string;
}

const DOUBTS = {
  unchanged: 'It says that nothing needed changing. Is the task really done already, in full?',
  tests: 'It changed what existing tests prove. Does the task call for that, or did it only make them pass?',
  checks:
    'It removed, rewrote or silenced a check. Does the task call for that, and is the project checked as strictly as before?',
  conflict: "Its work conflicted with another task's in a binary or deleted file. Is what both tasks need still there?",
  result: "Does the work meet every one of the task's acceptance criteria?",
};

export const resultFilePath = (notes: string): string => join(notes, 'result.json');

/** What an agent is told. The prompt points at the task and never pastes it. */
export async function buildPrompt(
  run: PromptNeeds,
  assignment: Assignment,
): Promise<{ prompt: string; env: Record<string, string | undefined> }> {
  const { step, plan, task, base, notes } = assignment;
  const { planPaths } = run.stored.manifest;
  const source = pathForAgent(task.file, assignment);
  const isSpec = plan.format === 'specs';
  const checks = await listChecks(run, base, task);
  const binding = checks.filter(({ name }) => mustPass(getStandard(run.recorder.state.checkStandards, name)));

  const where = isSpec
    ? `Its spec is ${source}. Read no other spec.`
    : `It begins on line ${task.line} of ${source}. The rest of that file is context.`;
  const sections =
    step === 'implement'
      ? forImplementer(
          run,
          assignment,
          checks.map(({ name }) => name),
        )
      : await forReader(run, assignment);
  const values: Record<string, string> = {
    task: `Task ${oneLine(task.id)}: ${oneLine(task.title, 200)}\n\n${where}`,
    progress: pathForAgent(planPaths.progress, assignment),
    result: resultFilePath(notes),
    sections: [...sections, section('Guidance from the user', listGuidance(run, assignment))]
      .filter(Boolean)
      .join('\n\n'),
  };
  const ours = promptFile(step === 'implement' ? 'task' : step).replace(
    /\{\{(\w+)\}\}/g,
    (_, name: string) => values[name] ?? '',
  );
  return {
    // An agent would run a prompt that begins with a slash as a command.
    prompt: ['# Ralph', ...(step === 'implement' ? await preamble(run, base) : []), ours].join('\n\n'),
    env: {
      RALPH_TASK_ID: task.id.replaceAll('\0', ''),
      RALPH_TASK_TITLE: task.title.replaceAll('\0', '').slice(0, 10_000),
      RALPH_PLAN: isSpec ? join(source, '..') : source,
      RALPH_SPEC: isSpec ? source : undefined,
      RALPH_RESULT: resultFilePath(notes),
      RALPH_CHECKS: JSON.stringify(
        binding.map(({ command, folder, kind }) => ({ command, folder, found: kind !== 'named' })),
      ),
    },
  };
}

const promptFile = (name: string): string => readFileSync(packageFile('prompts', `${name}.md`), 'utf8');

const section = (title: string, lines: (string | false | undefined)[]): string => {
  const text = lines.filter(Boolean).join('\n');
  return text && `## ${title}\n\n${text}`;
};

async function preamble(run: PromptNeeds, base: string): Promise<string[]> {
  const { prompt } = run.stored.manifest.planPaths;
  const template = prompt && (await (isInGit(prompt) ? run.repository.files(base) : diskFiles).read(prompt));
  return template ? [decode(template).text, promptFile('override')] : [promptFile('implement')];
}

/** A file that is kept in place is shown as a copy, so that no agent can tick it. */
function pathForAgent(path: string, { lane, notes }: Assignment): string {
  if (isInGit(path)) return join(lane.root, path);
  writeFileSync(join(notes, basename(path)), readIfThere(path) ?? '');
  return join(notes, basename(path));
}

function forImplementer(run: PromptNeeds, { task, record, conflicts, lane }: Assignment, checks: string[]): string[] {
  const { lastFailure: failure, approach, work } = record;
  const listed = checks.map(
    (name) => `- \`${name}\`${describeOldFailures(getStandard(run.recorder.state.checkStandards, name))}`,
  );
  return [
    section('Checks', [
      checks.length
        ? 'The loop runs these on your work:'
        : 'The project has no checks yet. The loop runs those that it gains.',
      ...listed,
      run.readSettings().protect.length > 0 && `These paths may not change: ${run.readSettings().protect.join(', ')}`,
    ]),
    section('Submodules', [
      existsSync(join(lane.root, '.gitmodules')) && 'A change inside a submodule counts only if you commit it there.',
    ]),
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
      failure && `What went wrong: ${failure.message}`,
      failure?.log && `Read its output first: ${run.stored.path(failure.log)}`,
      conflicts.length > 0 &&
        `Resolve the conflicts in these files, keeping what both sides need: ${conflicts.join(', ')}`,
      conflicts.length > 0 &&
        `Binary and deleted files show no markers. The other side is in HEAD, and this task's in ${work?.commit}.`,
    ]),
  ];
}

async function forReader(run: PromptNeeds, { step, record, notes }: Assignment): Promise<string[]> {
  const { approach, work } = record;
  const finished = getFinishedWork(record);
  if (step === 'approach-review') return [section('The approach', [approach?.text])];
  if (step === 'approach')
    return [section('An approach that was turned down', [approach?.text]), section('Why', [approach?.reasons])];
  const flags = finished?.flags ?? [];
  const isNarrow = flags.every(({ paths }) => paths);
  const paths = isNarrow ? new Set(flags.flatMap((flag) => flag.paths ?? [])) : [];
  const diff = join(notes, 'work.diff');
  if (work)
    await run.repository.git.run(['diff-tree', '-p', '-M', `--output=${diff}`, work.base, work.commit, '--', ...paths]);
  // An agent's own account of a shortcut would sway the one who is to judge it.
  const summary = flags.some(({ kind }) => kind === 'result') && finished?.report.summary;
  return [
    section('Its work', [
      isNarrow ? `Its changes to the files in question are in ${diff}` : `The whole change is in ${diff}`,
      summary && `It says: ${summary}`,
    ]),
    section(
      'What you decide',
      flags.map(({ kind, detail }) => `- ${DOUBTS[kind]} (${detail})`),
    ),
  ];
}

function listGuidance(run: PromptNeeds, { task, record }: Assignment): string[] {
  const given = run.recorder.state.steering
    .filter((steering) => (steering.task ?? task.key) === task.key)
    .map(({ text }) => `- ${text}`);
  return record.question ? [`An earlier attempt asked: ${record.question}`, ...given] : given;
}

function describeOldFailures(standard: CheckStandard): string {
  const { oldFailures } = standard;
  if (!oldFailures) return '';
  const names = oldFailures.length ? `: ${listSome(oldFailures)}` : '';
  return ` (it already failed before this run${names}. ${mustPass(standard) ? 'It has to pass' : 'Add no new failure'}.)`;
}
