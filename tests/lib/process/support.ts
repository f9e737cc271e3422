import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { identify } from '../../../src/lib/process/table.js';
import type { JobSpec } from '../../../src/lib/process/types.js';
import { packageFile } from '../../../src/lib/files.js';
import { tempFolder } from '../../support/folders.js';
import { until } from '../../support/project.js';

/** A job that runs a shell script in a new folder. */
export function shellJob(script: string, changes: Partial<JobSpec> = {}): JobSpec {
  const cwd = changes.cwd ?? tempFolder();
  return {
    folder: join(cwd, 'job'),
    owner: cwd,
    argv: ['sh', '-c', script],
    cwd,
    env: { PATH: process.env.PATH, NODE: process.execPath },
    timeoutMs: 60_000,
    log: join(cwd, 'job', 'log.txt'),
    secrets: [],
    ...changes,
  };
}

export function agentJob(script: string, changes: Partial<JobSpec> = {}, tool = 'command'): JobSpec {
  const spec = shellJob(script, changes);
  return { ...spec, agent: { tool, resultFile: join(spec.cwd, 'result.json') } };
}

export const logOf = (spec: JobSpec) => readFileSync(spec.log, 'utf8');
export const isRunning = (pid: number) => Boolean(identify(pid));

/** Waits for the number that the job writes to a file. */
export const pidIn = ({ cwd }: JobSpec, name: string) =>
  until(() => Number(existsSync(join(cwd, name)) && readFileSync(join(cwd, name), 'utf8')));

/** Runs the job from a process of its own, which a test can kill. */
export const startCaller = (spec: JobSpec, then: 'wait' | 'die' = 'wait') =>
  spawn(process.execPath, ['--import', 'tsx', 'tests/lib/process/caller.ts', JSON.stringify(spec), then], {
    cwd: packageFile(),
    env: process.env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
