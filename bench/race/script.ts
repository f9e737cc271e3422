// The scripted agent, the check that it has to pass, and the reading of what they leave behind.
import type { Project } from '../../tests/support/project.js';
import type { Input } from './inputs.js';

export interface Habits {
  /** It runs the check itself, and works on until that passes. */
  checks: boolean;
  commits: boolean;
}

export const titleOf = (id: string): string => `Build part ${id}`;

export const checkOf = ({ checkSeconds }: Input): string => `sleep ${checkSeconds} && ! grep -rqs broken parts`;

const LAST_WORDS = '<outcome>done</outcome> <promise>COMPLETE</promise>';
const STREAM = [
  { type: 'assistant', message: { content: [{ type: 'text', text: LAST_WORDS }] } },
  { type: 'result', subtype: 'success', is_error: false, result: LAST_WORDS },
];

/**
 * A stand-in for Claude Code. It sleeps, then writes its task's part: a list of the parts that it found when it began.
 * ralph-tui names the task on stdin, and ralphy in the last argument.
 */
export const agentScript = (input: Input, habits: Habits): string => `#!/bin/sh
[ "$1" = --version ] && echo '2.0.0 (Claude Code)' && exit
[ -e "$NOTES/began" ] || : > "$NOTES/began"
case "$*" in *'${titleOf('')}'*) prompt=$* ;; *) prompt=$(cat) ;; esac
id=$RALPH_TASK_ID
[ -n "$id" ] || id=$(printf '%s\\n' "$prompt" | sed -nE 's/^(## Your Task: |(TASK: )?${titleOf('')})(T[0-9]+).*/\\3/p' | head -1)
case $id in
${input.tasks.map(({ id, seconds, failures }) => `  ${id}) seconds=${seconds.toFixed(3)} failures=${failures} ;;`).join('\n')}
  *) echo 'The prompt names no task.' >&2; exit 1 ;;
esac
mkdir -p parts
found=$(ls parts)
while :; do
  echo "$id" >> "$NOTES/calls"
  sleep $seconds
  echo "$found" > "parts/$id"
  [ $failures = 0 ] || [ $(grep -cx "$id" "$NOTES/calls") -gt $failures ] || echo broken >> "parts/$id"
  ${habits.checks ? `${checkOf(input)} && break` : 'break'}
done
${habits.commits ? 'git add parts && git commit -qm "Add $id"' : ''}
printf '%s\\n' ${STREAM.map((line) => `'${JSON.stringify(line)}'`).join(' ')}
`;

/** What git shows to be wrong with the branch that a tool left checked out. The tool's own account plays no part. */
export function faultOf(project: Project, { tasks }: Input): string | undefined {
  const changes = project.git('log', '--no-merges', '--format=', '--name-only', 'HEAD', '--', 'parts').split('\n');
  const notOnce = tasks.filter(({ id }) => changes.filter((path) => path === `parts/${id}`).length !== 1);
  if (notOnce.length) return `${notOnce.length} of ${tasks.length} tasks did not land exactly once`;

  const lines = project.git('grep', '^', 'HEAD', '--', 'parts').split('\n');
  const holds = (id: string, line: string): boolean => lines.includes(`HEAD:parts/${id}:${line}`);
  if (tasks.some(({ id }) => holds(id, 'broken'))) return 'the branch fails its check';
  const blind = tasks.filter(({ id, dependsOn }) => dependsOn.some((dependency) => !holds(id, dependency)));
  return blind.length ? `${blind.length} of ${tasks.length} tasks did not see their dependencies` : undefined;
}
