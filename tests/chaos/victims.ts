import { readdirSync, readFileSync } from 'node:fs';
import type { Project } from '../support/project.js';

export type Kind = 'worker' | 'server' | 'agent' | 'supervisor' | 'git' | 'check';

function read(pid: string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

/** The processes that this project's commands started, known by its private folder. Linux only. */
export function processesOf(project: Project): { pid: number; kind: Kind }[] {
  return readdirSync('/proc').flatMap((pid) => {
    const [command, environment] = /^\d+$/.test(pid) ? [read(pid, 'cmdline'), read(pid, 'environ')] : ['', ''];
    if (!`${command}${environment}`.includes(project.notes)) return [];
    return [{ pid: Number(pid), kind: kindOf(command, environment) }];
  });
}

function kindOf(command: string, environment: string): Kind {
  if (command.includes('start-dev')) return 'server';
  if (environment.includes('RALPH_ROLE=')) return 'agent';
  if (environment.includes('RALPH_LANE=')) return 'check';
  if (command.includes('supervisor')) return 'supervisor';
  return /^[^\0]*git[^/\0]*\0/.test(command) ? 'git' : 'worker';
}

/** Gives how many died. */
export function kill(project: Project, kinds: readonly Kind[]): number {
  return processesOf(project).filter(({ pid, kind }) => {
    try {
      return kinds.includes(kind) && process.kill(pid, 'SIGKILL');
    } catch {
      return false;
    }
  }).length;
}
