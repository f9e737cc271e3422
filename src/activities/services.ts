import type { Mutex } from 'async-mutex';
import type { Settings } from '../lib/config/schema.js';
import type { Redactor } from '../lib/secrets/redactor.js';
import type { SingleFlight } from '../lib/single-flight.js';
import type { Notifier } from '../reporting/notify/notifier.js';
import type { Recorder } from '../run/recorder.js';
import type { StopSwitch } from '../run/stop-switch.js';
import type { StoredRun } from '../run/store.js';
import type { Repository } from '../workspace/git/repository.js';
import type { LanePool } from '../workspace/lanes/pool.js';
import type { RunBackend } from './backend/backend.js';
import type { CheckSlots } from './checks/check-slots.js';
import type { ExclusiveLock } from './checks/exclusive-lock.js';
import type { PlanStore } from './state/plan-store.js';

/** What a worker has for each run that it serves. No activity takes all of it: each names what it `Needs`. */
export interface RunServices {
  stored: StoredRun;
  recorder: Recorder;
  /** `resume` may change the settings under a live worker, so they are read when they are needed. */
  readSettings(): Settings;
  redactor: Redactor;
  repository: Repository;
  backend: RunBackend;
  plans: PlanStore;
  lanes: LanePool;
  notifier: Notifier;
  stop: StopSwitch;
  checkLock: ExclusiveLock;
  checkSlots: CheckSlots;
  /** Held by whoever may move the tip. */
  tipLock: Mutex;
  /** Temporal may retry an activity that is still running, and the retry then joins it. */
  singleFlight: SingleFlight;
}

export type Needs<Service extends keyof RunServices> = Pick<RunServices, Service>;
