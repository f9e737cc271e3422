// The scripted agent, the check that it has to pass, and the reading of what they leave behind.
import type { Project } from '../../tests/support/project.js';
import { SHARE_TO_NOTICE, type Input, type RaceTask } from './inputs.js';

export interface Habits {
  /** It runs the check itself. */
  checks: boolean;
  commits: boolean;
}

export const titleOf = (id: string): string => `Build part ${id}`;

export const checkOf = ({ checkSeconds }: Input): string => `sleep ${checkSeconds.toFixed(3)}`;

const LAST_WORDS = '<outcome>done</outcome> <promise>COMPLETE</promise>';
/** A shell command that prints `words` as Claude Code prints its last message. `$name` in them is the shell's. */
function say(words: string): string {
  const stream = [
    { type: 'assistant', message: { content: [{ type: 'text', text: words }] } },
    { type: 'result', subtype: 'success', is_error: false, result: words },
  ];
  return `printf '%s\\n' ${stream.map((line) => `'${JSON.stringify(line).replace(/\$\w+/g, `'"$&"'`)}'`).join(' ')}`;
}

/** The one piece of bookkeeping that our prompt asks for. Its patterns make later prompts grow, as in a real run. */
const writeResult = `printf '${JSON.stringify({
  outcome: 'finished',
  summary: 'Made the part, in the way of the parts before it.',
  patterns: ['Whatever uses part %s has to go through the function that it exports, and never read its file.'],
})}' "$id"`;

const describeTask = ({ id, seconds, dependsOn }: RaceTask): string =>
  `  ${id}) seconds=${seconds.toFixed(3)} to_notice=${(seconds * SHARE_TO_NOTICE).toFixed(3)} needs='${dependsOn.join(' ')}' ;;`;

/**
 * A stand-in for Claude Code. It sleeps, then writes its task's part: a list of the parts that it found when it began.
 * ralph-tui names the task on stdin, and ralphy in the last argument. Only our prompt offers the outcome `needs`.
 */
export const agentScript = (input: Input, habits: Habits): string => `#!/bin/sh
[ "$1" = --version ] && echo '2.0.0 (Claude Code)' && exit
[ -e "$NOTES/began" ] || : > "$NOTES/began"
work() { echo "$1" >> "$NOTES/seconds"; sleep "$1"; }
case "$*" in *'${titleOf('')}'*) prompt=$* ;; *) prompt=$(cat) ;; esac
if [ "$RALPH_ROLE" = plan ]; then
  work ${input.hiddenOrder?.answerSeconds ?? 0}
  ${say(JSON.stringify({ dependsOn: Object.fromEntries(input.tasks.map(({ id, guessed }) => [id, guessed])) }))}
  exit
fi
id=$RALPH_TASK_ID
[ -n "$id" ] || id=$(printf '%s\\n' "$prompt" | sed -nE 's/^(## Your Task: |(TASK: )?${titleOf('')})(T[0-9]+).*/\\3/p' | head -1)
case $id in
${input.tasks.map(describeTask).join('\n')}
  *) echo 'The prompt names no task.' >&2; exit 1 ;;
esac
echo "$id" >> "$NOTES/calls"
printf %s "$prompt" | wc -c >> "$NOTES/prompts"
missing=
for need in $needs; do [ -e "parts/$need" ] || missing="$missing$need,"; done
if [ -n "$missing" ] && [ -n "$RALPH_TASK_ID" ]; then
  work $to_notice
  ${say('<outcome>needs</outcome> <needs>$missing</needs>')}
  exit
fi
mkdir -p parts
found=$(ls parts)
work $seconds
echo "$found" > "parts/$id"
${habits.checks ? checkOf(input) : ''}
${habits.commits ? 'git add parts && git commit -qm "Add $id"' : ''}
[ -z "$RALPH_RESULT" ] || ${writeResult} > "$RALPH_RESULT"
${say(LAST_WORDS)}
`;

/** What git shows to be wrong with the branch that a tool left checked out. The tool's own account plays no part. */
export function faultOf(project: Project, { tasks }: Input): string | undefined {
  const changes = project.git('log', '--no-merges', '--format=', '--name-only', 'HEAD', '--', 'parts').split('\n');
  const notOnce = tasks.filter(({ id }) => changes.filter((path) => path === `parts/${id}`).length !== 1);
  if (notOnce.length) return `${notOnce.length} of ${tasks.length} tasks did not land exactly once`;

  const lines = project.git('grep', '^', 'HEAD', '--', 'parts').split('\n');
  const holds = (id: string, line: string): boolean => lines.includes(`HEAD:parts/${id}:${line}`);
  const blind = tasks.filter(({ id, dependsOn }) => dependsOn.some((dependency) => !holds(id, dependency)));
  return blind.length ? `${blind.length} of ${tasks.length} tasks did not see their dependencies` : undefined;
}
