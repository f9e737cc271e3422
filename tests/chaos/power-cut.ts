// What a power cut leaves of the files that nobody flushed.
import { appendFileSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import type { Project } from '../support/project.js';

/** Call when every process of the project is dead. Lanes then show an earlier boot, as they would after a restart. */
export function damageUnflushedFiles(project: Project, random: () => number): void {
  const find = (...patterns: string[]): string[] =>
    globSync(patterns, { cwd: project.home, absolute: true, dot: true });
  for (const path of find('lanes/*/*/lane.json'))
    writeFileSync(path, readFileSync(path, 'utf8').replace(/"boot":"[^"]*"/, '"boot":"an earlier one"'));
  for (const path of find('lanes/**', 'runs/*/jobs/**', 'runs/*/logs/**', 'jobs/*'))
    if (random() < 0.5) truncateSync(path, random() < 0.5 ? 0 : Math.floor(statSync(path).size * random()));
  for (const path of find('runs/*/journal.jsonl')) appendFileSync(path, '\n{"events":[{"type":"lan');

  // What an agent had written only in its lane is gone with the power.
  const saved = project
    .git('log', '--glob=refs/ralph/*/attempts', '--branches', '--format=', '--name-only')
    .split('\n');
  const lost = project
    .note('wrote')
    .split('\n')
    .filter((file) => !saved.includes(file));
  project.leaveNote('unflushed', `${project.note('unflushed')}${lost.join('\n')}\n`);
}
