import { spawn } from 'node:child_process';
import { closeSync, existsSync } from 'node:fs';
import { Socket } from 'node:net';
import { Readable } from 'node:stream';
import { hasCode, messageOf } from '../errors.js';
import { markerEnv, ownerMarker } from './markers.js';
import { takePipe, withInputFile } from './stdio.js';
import type { JobSpec } from './types.js';

export interface Exit {
  /** Undefined when a signal ended the process. */
  exitCode?: number;
  /** Why the program could not be started. */
  refusal?: string;
}

export interface SpawnedJob {
  pid?: number;
  stdout: Readable;
  stderr: Readable;
  exit: Promise<Exit>;
}

/** Starts a job's first process, in a session of its own. */
export function spawnJob(spec: JobSpec, marker: string): SpawnedJob {
  const [program, ...args] = spec.argv;
  const refused = (error: unknown): Exit => ({ exitCode: 127, refusal: `Cannot run ${program}: ${why(error, spec)}` });

  return withInputFile(spec.folder, spec.input, (stdin) => {
    const pipes = [takePipe(), takePipe()];
    const [stdout, stderr] = pipes.map((pipe) => pipe && new Socket({ fd: pipe.read, writable: false }));
    const streams = (child?: { stdout: Readable | null; stderr: Readable | null }) => ({
      stdout: stdout ?? child?.stdout ?? Readable.from([]),
      stderr: stderr ?? child?.stderr ?? Readable.from([]),
    });
    try {
      const child = spawn(program, args, {
        cwd: spec.cwd,
        env: { ...spec.env, ...markerEnv(ownerMarker(spec.owner), marker) },
        detached: true,
        stdio: [stdin, ...pipes.map((pipe) => pipe?.write ?? ('pipe' as const))],
      });
      const exit = new Promise<Exit>((resolve) => {
        child.on('exit', (code) => resolve({ exitCode: code ?? undefined }));
        child.on('error', (error) => resolve(refused(error)));
      });
      return { pid: child.pid, ...streams(child), exit };
    } catch (error) {
      return { ...streams(), exit: Promise.resolve(refused(error)) };
    } finally {
      for (const pipe of pipes) if (pipe) closeSync(pipe.write);
    }
  });
}

function why(error: unknown, { cwd }: JobSpec): string {
  if (!existsSync(cwd)) return `the folder ${cwd} does not exist.`;
  if (hasCode(error, 'ENOENT')) return 'it was not found.';
  if (hasCode(error, 'EACCES')) return 'it is not executable.';
  return messageOf(error);
}
