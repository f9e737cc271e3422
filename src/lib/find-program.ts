import { resolve } from 'node:path';
import which from 'which';

export function findProgram(nameOrPath: string): string | undefined {
  const path = which.sync(nameOrPath, { nothrow: true });
  return path ? resolve(path) : undefined;
}
