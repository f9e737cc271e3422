// Real Ralph runs, from the git history of the public repositories that real-runs.json names. Only times and
// dependencies are taken from them. docs/benchmarks.md tells how they were chosen and measured.
import { readFileSync } from 'node:fs';
import { median } from '../measure.js';
import { idAt, LANES, priorityAt, type Input, type RaceTask } from './inputs.js';

interface RealRun {
  repository: string;
  /** `needs` and `guessed` are places of earlier stories, from 1. */
  stories: { seconds: number; needs: number[]; guessed: number[] }[];
}

/** RACE_AGENT_SECONDS shortens a trial of the harness. Published figures leave it unset. */
const STORY_SECONDS = Number(process.env.RACE_AGENT_SECONDS ?? 6);
const CHECK_SHARE = 0.06;
const QUESTION_SHARE = 0.25;

/** Each is scaled to the same median story, and declares its order. */
export function readRealRuns(): Input[] {
  const runs = JSON.parse(readFileSync(new URL('real-runs.json', import.meta.url), 'utf8')) as RealRun[];
  return runs.map(({ repository, stories }) => {
    const scale = STORY_SECONDS / median(stories.map(({ seconds }) => seconds));
    const tasks: RaceTask[] = [];
    for (const [place, { seconds, needs, guessed }] of stories.entries())
      tasks.push({
        id: idAt(place),
        priority: priorityAt(place, stories.length),
        level: Math.max(0, ...needs.map((need) => (tasks[need - 1]?.level ?? 0) + 1)),
        dependsOn: needs.map((need) => idAt(need - 1)),
        guessed: guessed.map((need) => idAt(need - 1)),
        seconds: seconds * scale,
      });
    return { name: repository, tasks, lanes: LANES, checkSeconds: STORY_SECONDS * CHECK_SHARE };
  });
}

export const withoutOrder = (input: Input): Input => ({
  ...input,
  hiddenOrder: { answerSeconds: STORY_SECONDS * QUESTION_SHARE },
});
