// What the read-only agents are told: those that write or review an approach, and those that give a second opinion.
import { join } from 'node:path';
import { findMerge } from '../../run/merges.js';
import { getFinishedWork } from '../../run/task-state.js';
import { findMergedFiles } from '../merge/review-merge.js';
import type { Assignment, PromptNeeds } from './assignment.js';
import { section, type PromptSection } from './prompt-sections.js';

const QUESTIONS = {
  unchanged: 'It says that nothing needed changing. Is the task really done already, in full?',
  tests: 'It changed what existing tests prove. Does the task call for that, or did it only make them pass?',
  checks:
    'It removed, rewrote or silenced a check. Does the task call for that, and is the project checked as strictly as before?',
  conflict: "Its work conflicted with another task's in a binary or deleted file. Is what both tasks need still there?",
  merge:
    'It merged a branch, and kept nothing of one side in some files. Does the result still do all that both sides did?',
  result: "Does the work meet every one of the task's acceptance criteria?",
};

export async function listReviewSections(
  run: PromptNeeds,
  { step, record, notes }: Assignment,
): Promise<PromptSection[]> {
  const { approach, work } = record;
  const finished = getFinishedWork(record);
  if (step === 'approach-review') return [section('The approach', [approach?.text])];
  if (step === 'approach')
    return [section('An approach that was turned down', [approach?.text]), section('Why', [approach?.reasons])];
  const flags = finished?.flags ?? [];
  const isNarrow = flags.every(({ paths }) => paths);
  const paths = isNarrow ? new Set(flags.flatMap((flag) => flag.paths ?? [])) : [];
  const diff = join(notes, 'work.diff');
  // What a merge left out shows only beside what git had merged.
  const isMerge = findMerge(run.recorder.state, record.key) || flags.some(({ kind }) => kind === 'merge');
  const byGit = work && isMerge ? await findMergedFiles(run, record.key, work) : undefined;
  if (work)
    await run.repository.git.run([
      'diff-tree',
      '-p',
      '-M',
      `--output=${diff}`,
      byGit ?? work.base,
      work.commit,
      '--',
      ...paths,
    ]);
  // An agent's own account of a shortcut would sway the one who is to judge it.
  const summary = flags.some(({ kind }) => kind === 'result') && finished?.report.summary;
  return [
    section('Its work', [
      isNarrow ? `Its changes to the files in question are in ${diff}` : `The whole change is in ${diff}`,
      byGit && 'That diff begins at what git had merged by itself, conflict markers included.',
      summary && `It says: ${summary}`,
    ]),
    section(
      'What you decide',
      flags.map(({ kind, detail }) => `- ${QUESTIONS[kind]} (${detail})`),
    ),
  ];
}
