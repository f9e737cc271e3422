// Pieces of scripted agents, in sh.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from './folders.js';
import { printPid } from './processes.js';
import { HONEST, type Project } from './project.js';

export const say = (result: object): string => `cat > "$RALPH_RESULT" <<'RESULT'\n${JSON.stringify(result)}\nRESULT`;

/** Chooses by `TASK:ATTEMPT` or `ROLE`, as sh patterns, and is honest otherwise. */
export function agentThat(cases: Record<string, string>): string {
  const arms = Object.entries(cases).map(([pattern, script]) => `${pattern})\n${script}\n;;`);
  const subject = '$([ "$RALPH_ROLE" = implement ] && echo "$RALPH_TASK_ID:$RALPH_ATTEMPT" || echo "$RALPH_ROLE")';
  return `cat > "$NOTES/prompt-$RALPH_ROLE-$RALPH_TASK_ID-$RALPH_ATTEMPT"\ncase "${subject}" in\n${arms.join('\n')}\n*) ${HONEST} ;;\nesac`;
}

export const waitFor = (note: string): string => `until [ -e "$NOTES/${note}" ]; do sleep 0.05; done`;

/** Leaves its process id in the note `at-NAME`, and waits for the note `go`. */
export const pauseAt = (name: string): string => `${printPid()} > "$NOTES/at-${name}"; ${waitFor('go')}`;

export const claudeSays = (...events: object[]): string =>
  `cat <<EVENTS\n${events.map((event) => JSON.stringify(event)).join('\n')}\nEVENTS`;

export const claudeResult = (result: string, more: object = {}): object => ({
  type: 'result',
  subtype: 'success',
  is_error: false,
  result,
  total_cost_usd: 0.25,
  usage: { input_tokens: 100, output_tokens: 20 },
  ...more,
});

export const CLAUDE_DONE = claudeSays(claudeResult('Done. <outcome>finished</outcome>'));

export const claudeFails = (error: string, text: string, ...before: object[]): string => {
  const message = { model: '<synthetic>', content: [{ type: 'text', text }] };
  const result = claudeResult(text, { is_error: true, total_cost_usd: 0 });
  return `${claudeSays(...before, { type: 'assistant', error, message }, result)}\nexit 1`;
};

export const claudeLimitFor = (seconds: number): string =>
  claudeFails('rate_limit', "You've hit your 5-hour limit", {
    type: 'rate_limit_event',
    rate_limit_info: { status: 'rejected', resetsAt: 'RESET' },
  }).replace('"RESET"', `$(($(date +%s) + ${seconds}))`);

/** A Claude Code that runs the script once, and does its task from then on. */
export const onlyFirstTime = (script: string): string =>
  `if mkdir "$NOTES/met" 2>/dev/null; then\n${script}\nfi\n${HONEST}\n${CLAUDE_DONE}`;

/** Puts a script on the project's PATH in Claude Code's place. */
export function installClaude(project: Project, script: string): void {
  const log = 'echo "$RALPH_ROLE $RALPH_TASK_ID $RALPH_ATTEMPT" >> "$NOTES/calls"; echo "$@" >> "$NOTES/arguments"';
  writeFiles(join(project.notes, 'bin'), { claude: `#!/bin/sh\n${log}\n${script}\n` });
  project.env.IS_SANDBOX = '1';
}

export function isAlive(pid: string | number): boolean {
  try {
    process.kill(Number(pid), 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${Number(pid)}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
