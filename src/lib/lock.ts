import { closeSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
// Pinned: the binary of 1.6 crashes Node 20.
import locks from 'fs-native-extensions';
import { privateFolder } from './files.js';

export type Unlock = () => void;

/** The kernel's own lock: freed the moment that its holder dies, and kept while the holder merely sleeps. */
export function tryLock(path: string, { shared = false } = {}): Unlock | undefined {
  privateFolder(dirname(path));
  const file = openSync(path, 'a+', 0o600);
  if (locks.tryLock(file, { shared })) return () => closeSync(file);
  closeSync(file);
  return undefined;
}

export function isLocked(path: string): boolean {
  const unlock = tryLock(path, { shared: true });
  unlock?.();
  return !unlock;
}

export async function withLock<T>(path: string, action: () => Promise<T>): Promise<T> {
  let unlock: Unlock | undefined;
  while (!(unlock = tryLock(path))) await sleep(20);
  try {
    return await action();
  } finally {
    unlock();
  }
}
