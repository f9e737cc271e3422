import { spawn } from 'node:child_process';
import { accessSync, closeSync, constants, existsSync } from 'node:fs';
import { Socket } from 'node:net';
import { delimiter, resolve } from 'node:path';
import { Readable } from 'node:stream';
import which from 'which';
import { hasCode, messageOf } from '../errors.js';
import { confine, type ProcessCommand } from '../sandbox/confine.js';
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
  const refused = (error: unknown): Exit => ({
    exitCode: 127,
    refusal: `Cannot run ${spec.argv[0]}: ${explainFailure(error, spec)}`,
  });

  return withInputFile(spec.folder, spec.input, (stdin) => {
    const pipes = [takePipe(), takePipe()];
    const [stdout, stderr] = pipes.map((pipe) => pipe && new Socket({ fd: pipe.read, writable: false }));
    const streams = (child?: { stdout: Readable | null; stderr: Readable | null }) => ({
      stdout: stdout ?? child?.stdout ?? Readable.from([]),
      stderr: stderr ?? child?.stderr ?? Readable.from([]),
    });
    try {
      const { argv, cwd, env } = commandOf(spec);
      const child = spawn(argv[0], argv.slice(1), {
        cwd,
        env: { ...env, ...markerEnv(ownerMarker(spec.owner), marker) },
        detached: true,
        stdio: [stdin, ...pipes.map((pipe) => pipe?.write ?? ('pipe' as const))],
      });
      const exit = new Promise<Exit>((settle) => {
        child.on('exit', (code) => settle({ exitCode: code ?? undefined }));
        child.on('error', (error) => settle(refused(error)));
      });
      return { pid: child.pid, ...streams(child), exit };
    } catch (error) {
      return { ...streams(), exit: Promise.resolve(refused(error)) };
    } finally {
      for (const pipe of pipes) if (pipe) closeSync(pipe.write);
    }
  });
}

function commandOf(spec: JobSpec): ProcessCommand {
  const { argv, cwd, env, sandbox } = spec;
  if (!sandbox) return spec;
  // The sandbox would start, and a missing program would then look like one that had failed.
  if (argv[0].includes('/')) accessSync(resolve(cwd, argv[0]), constants.X_OK);
  else
    which.sync(argv[0], {
      path: env.PATH?.split(delimiter)
        .map((entry) => resolve(cwd, entry))
        .join(delimiter),
    });
  return confine(spec, sandbox);
}

function explainFailure(error: unknown, { cwd }: JobSpec): string {
  if (!existsSync(cwd)) return `the folder ${cwd} does not exist.`;
  if (hasCode(error, 'ENOENT')) return 'it was not found.';
  if (hasCode(error, 'EACCES')) return 'it is not executable.';
  return messageOf(error);
}
