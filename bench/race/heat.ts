// One tool on one input, in a repository and a home of its own.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { Project } from '../../tests/support/project.js';
import { OURS, type Contestant } from './contestants.js';
import { inSeconds, sum } from './figures.js';
import type { Input } from './inputs.js';
import { agentScript, faultOf } from './script.js';

export interface Result {
  name: string;
  /** From the command's start to its exit. */
  seconds: number;
  firstAgentSeconds: number;
  /** How long its agents worked in all. */
  agentSeconds: number;
  largestPromptBytes: number;
  fault?: string;
}

const TIMEOUT_MS = 1_200_000;

/** `watch` is called with the tool's process id as soon as it has one. */
export async function runHeat(contestant: Contestant, input: Input, watch?: (pid: number) => void): Promise<Result> {
  const project = new Project(contestant.files(input));
  project.leaveNote('bin/claude', agentScript(input, contestant.habits));
  const [program, ...args] = contestant.command(input);

  const startedAt = Date.now();
  const running = execa(program, args, {
    cwd: project.root,
    env: { ...project.env, IS_SANDBOX: '1', DO_NOT_TRACK: '1' },
    extendEnv: false,
    stdin: 'ignore',
    all: true,
    reject: false,
    timeout: TIMEOUT_MS,
  });
  if (running.pid) watch?.(running.pid);
  const { durationMs, failed, all } = await running;

  // A tool that cannot be run has not lost. A peer that has run is judged by git alone, whatever its exit code.
  if (!project.calls().length || (failed && contestant === OURS))
    throw new Error(`${contestant.name} failed on "${input.name}":\n${all}`);
  const readNumbers = (note: string): number[] => project.note(note).trim().split('\n').map(Number);
  return {
    name: contestant.name,
    seconds: durationMs / 1000,
    firstAgentSeconds: (statSync(join(project.notes, 'began')).mtimeMs - startedAt) / 1000,
    agentSeconds: sum(readNumbers('seconds')),
    largestPromptBytes: Math.max(...readNumbers('prompts')),
    fault: faultOf(project, input),
  };
}

export const describe = ({ name, seconds, fault }: Result): string =>
  fault ? `${name} wrong (${fault})` : `${name} ${inSeconds(seconds)}`;
