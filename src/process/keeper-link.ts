// The caller's side of its keeper.
import { spawn, type ChildProcess } from 'node:child_process';
import { packageFile } from '../support/files.js';
import { markerEnv } from './markers.js';
import type { JobRecord } from './records.js';
import type { JobSpec } from './types.js';

export interface Order {
  spec: JobSpec;
  job: JobRecord;
}

/** The keeper is done with a job. The result is in the job's folder. */
export interface Answer {
  marker: string;
  fault?: { message: string; code?: string };
}

interface Keeper {
  child: ChildProcess;
  waiting: Map<string, { resolve(outcome: 'done' | 'died'): void; reject(error: Error): void }>;
}

let current: Keeper | undefined;

/** Starts the keeper ahead of the first job. */
export function warmUp(): void {
  current ??= startKeeper();
}

export function handOver(order: Order): Promise<'done' | 'died'> {
  const keeper = (current ??= startKeeper());
  return new Promise((resolve, reject) => {
    keeper.waiting.set(order.job.marker, { resolve, reject });
    holdWhileBusy(keeper);
    // A send fails only when the keeper has died, which its exit reports.
    if (keeper.child.connected) keeper.child.send(order, () => {});
  });
}

function startKeeper(): Keeper {
  const script = packageFile('dist/process/keeper.js');
  const child = spawn(process.execPath, [script], {
    cwd: '/',
    env: { PATH: process.env.PATH, TMPDIR: process.env.TMPDIR, TZ: process.env.TZ, ...markerEnv() },
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const keeper: Keeper = { child, waiting: new Map() };

  child.on('message', ({ marker, fault }: Answer) => {
    const caller = keeper.waiting.get(marker);
    keeper.waiting.delete(marker);
    holdWhileBusy(keeper);
    if (fault) caller?.reject(Object.assign(new Error(fault.message), { code: fault.code }));
    else caller?.resolve('done');
  });
  const gone = (error?: Error) => {
    if (current === keeper) current = undefined;
    for (const caller of keeper.waiting.values()) {
      if (error) caller.reject(error);
      else caller.resolve('died');
    }
  };
  child.on('error', gone);
  child.on('exit', (code) => gone(code ? new Error(`${script} failed with exit code ${code}.`) : undefined));

  holdWhileBusy(keeper);
  return keeper;
}

/** An idle keeper does not keep its caller from exiting. */
function holdWhileBusy({ child, waiting }: Keeper): void {
  for (const handle of [child, child.channel]) {
    if (waiting.size > 0) handle?.ref();
    else handle?.unref();
  }
}
