// The caller's side of its supervisor.
import type { ChildProcess } from 'node:child_process';
import { packageFile } from '../files.js';
import { spawnDetached } from './detached.js';
import { markerEnv } from './markers.js';
import type { JobRecord } from './records.js';
import type { JobSpec } from './types.js';

export interface JobRequest {
  spec: JobSpec;
  job: JobRecord;
}

/** The supervisor is done with a job. The result is in the job's folder. */
export interface JobReply {
  marker: string;
  fault?: { message: string; code?: string };
}

interface Supervisor {
  child: ChildProcess;
  waiting: Map<string, { resolve(outcome: 'done' | 'died'): void; reject(error: Error): void }>;
}

let current: Supervisor | undefined;

/** Starts the supervisor ahead of the first job. */
export function startSupervisorEarly(): void {
  current ??= startSupervisor();
}

export function submitJob(request: JobRequest): Promise<'done' | 'died'> {
  const supervisor = (current ??= startSupervisor());
  return new Promise((resolve, reject) => {
    supervisor.waiting.set(request.job.marker, { resolve, reject });
    holdWhileBusy(supervisor);
    // A send fails only when the supervisor has died, which its exit reports.
    if (supervisor.child.connected) supervisor.child.send(request, () => {});
  });
}

function startSupervisor(): Supervisor {
  const script = packageFile('dist/agents/supervisor-main.js');
  const child = spawnDetached(process.execPath, [script], {
    cwd: '/',
    env: { PATH: process.env.PATH, TMPDIR: process.env.TMPDIR, TZ: process.env.TZ, ...markerEnv() },
    ipc: true,
  });
  const supervisor: Supervisor = { child, waiting: new Map() };

  child.on('message', ({ marker, fault }: JobReply) => {
    const caller = supervisor.waiting.get(marker);
    supervisor.waiting.delete(marker);
    holdWhileBusy(supervisor);
    if (fault) caller?.reject(Object.assign(new Error(fault.message), { code: fault.code }));
    else caller?.resolve('done');
  });
  const gone = (error?: Error) => {
    if (current === supervisor) current = undefined;
    for (const caller of supervisor.waiting.values()) {
      if (error) caller.reject(error);
      else caller.resolve('died');
    }
  };
  child.on('error', gone);
  child.on('exit', (code) => gone(code ? new Error(`${script} failed with exit code ${code}.`) : undefined));

  holdWhileBusy(supervisor);
  return supervisor;
}

/** An idle supervisor does not keep its caller from exiting. */
function holdWhileBusy({ child, waiting }: Supervisor): void {
  for (const handle of [child, child.channel]) {
    if (waiting.size > 0) handle?.ref();
    else handle?.unref();
  }
}
