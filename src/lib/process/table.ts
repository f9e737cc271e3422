// The kernel's list of living processes: /proc on Linux, `ps` elsewhere.
import { procTable } from './table-proc.js';
import { psTable } from './table-ps.js';
import type { Identity, ProcessTable } from './types.js';

export const processTable: ProcessTable = process.platform === 'linux' ? procTable : psTable;

export function identify(pid: number): Identity | undefined {
  const entry = processTable.find(pid);
  return entry && { pid, started: entry.started };
}

export const isAlive = ({ pid, started }: Identity): boolean => identify(pid)?.started === started;
