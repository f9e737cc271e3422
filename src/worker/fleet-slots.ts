// A worker polls a queue only while it can take that work. What it cannot take stays with Temporal, for the others.
import { EventEmitter, once } from 'node:events';
import type { ActivitySlotInfo, CustomSlotSupplier, WorkerTuner } from '@temporalio/worker';

/** Limits end and workers return without any slot being released. */
const RECHECK_MS = 250;

/** `mayPoll` is told how many slots are out: one for each activity under way, and one for each open poll. */
export function limitActivities(mayPoll: (slotsOut: number) => boolean): WorkerTuner {
  const events = new EventEmitter();
  let slotsOut = 0;
  const tryReserveSlot = (): object | null => (mayPoll(slotsOut) ? { number: ++slotsOut } : null);
  const activityTaskSlotSupplier: CustomSlotSupplier<ActivitySlotInfo> = {
    type: 'custom',
    tryReserveSlot,
    async reserveSlot(_context, signal) {
      for (;;) {
        signal.throwIfAborted();
        const permit = tryReserveSlot();
        if (permit) return permit;
        await once(events, 'released', { signal: AbortSignal.timeout(RECHECK_MS) }).catch(() => undefined);
      }
    },
    markSlotUsed() {},
    releaseSlot() {
      slotsOut--;
      events.emit('released');
    },
  };
  const fixed = { type: 'fixed-size', numSlots: 40 } as const;
  return {
    activityTaskSlotSupplier,
    workflowTaskSlotSupplier: fixed,
    localActivityTaskSlotSupplier: fixed,
    nexusTaskSlotSupplier: fixed,
  };
}
