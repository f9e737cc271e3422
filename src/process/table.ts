// The kernel's list of living processes: /proc on Linux, `ps` elsewhere.
import { procTable } from './table-proc.js';
import { psTable } from './table-ps.js';

/** A pid alone may have been reused. With its start time it names one process for good. */
export interface Identity {
  pid: number;
  started: string;
}

export interface ProcessEntry extends Identity {
  parent: number;
  group: number;
  session?: number;
  /** Read on demand: the environment costs far more than the rest. */
  markers(): string[];
}

export interface ProcessTable {
  /** With `since`, processes that are older than that one may be left out. */
  list(since?: Identity): ProcessEntry[];
  find(pid: number): ProcessEntry | undefined;
}

export const processTable: ProcessTable = process.platform === 'linux' ? procTable : psTable;

export function identify(pid: number): Identity | undefined {
  const entry = processTable.find(pid);
  return entry && { pid, started: entry.started };
}

export const isAlive = ({ pid, started }: Identity): boolean => identify(pid)?.started === started;
