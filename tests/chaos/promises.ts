// Judges a finished round from git and from what the agents and checks logged themselves, never from our own records.
import { rmSync } from 'node:fs';
import { execaSync } from 'execa';
import { tempFolder } from '../support/folders.js';
import type { Project } from '../support/project.js';
import { processesOf } from './victims.js';

export interface Round {
  project: Project;
  tasks: string[];
  /** The shell script that every commit has to pass in a fresh clone. */
  test: string;
  /** Only the worker, the server and git were killed, so no agent may have run twice. */
  sparedAgents: boolean;
  exitCode: number | undefined;
}

export function brokenPromises({ project, tasks, test, sparedAgents, exitCode }: Round): string[] {
  const broken: string[] = [];
  const hold = (isKept: boolean, what: string): void => void (isKept || broken.push(what));
  const lines = (note: string): string[] => project.note(note).split('\n').filter(Boolean);
  const ticked = (commit: string): string[] =>
    (
      JSON.parse(project.git('show', `${commit}:prd.json`)) as { userStories: { id: string; passes: boolean }[] }
    ).userStories
      .filter(({ passes }) => passes)
      .map(({ id }) => id);

  const landed = project.landed();
  project
    .git('rev-list', '--reverse', 'main..')
    .split('\n')
    .filter(Boolean)
    .forEach((commit, place) => {
      hold(lines('passed').includes(commit), `1: ${commit} landed without passing`);
      hold(passesInClone(project, commit, test), `1: ${commit} fails in a fresh clone`);
      hold(
        String(ticked(commit).sort()) === String(landed.slice(0, place + 1).sort()),
        `2: the ticks of ${commit} are not its work's`,
      );
      hold(project.git('show', `${commit}:${landed[place]}.state`) === 'good', `2: ${commit} lacks its work`);
    });
  hold(String([...landed].sort()) === String([...tasks].sort()), `3: landed ${landed.join(' ')}`);

  for (const file of lines('wrote')) {
    if (project.has(file)) hold(project.read(file) === 'begun\n', `1: ${file} landed cut short`);
    else hold(lines('unflushed').includes(file), `4: ${file} was lost`);
  }
  hold(
    project.git('status', '--porcelain') === 'M  staged.txt\n?? untracked.txt',
    `4: the checkout shows ${project.git('status', '--porcelain')}`,
  );

  hold(exitCode === 0, `5: exit ${exitCode}`);
  hold(
    processesOf(project).every(({ kind }) => kind === 'server' || kind === 'supervisor'),
    '5: a process was left behind',
  );
  hold(!lines('overlaps').length, 'two agents shared a lane');
  hold(
    !sparedAgents || new Set(project.calls()).size === project.calls().length,
    `paid work was repeated: ${project.calls().join(', ')}`,
  );
  return broken;
}

function passesInClone(project: Project, commit: string, test: string): boolean {
  const clone = tempFolder();
  project.git('clone', '-q', '--no-checkout', '.', clone);
  project.git('-C', clone, 'checkout', '-q', commit);
  const { failed } = execaSync('sh', ['-c', test], { cwd: clone, reject: false });
  rmSync(clone, { recursive: true });
  return !failed;
}
