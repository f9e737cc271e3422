import type { Message } from './messages.js';

/** How far a log has been read. A log that was lost and opened again has another execution. */
export interface LogPosition {
  execution: string;
  length: number;
}

export interface LogPage extends LogPosition {
  isOpen: boolean;
  /** It is near Temporal's limits, and should be closed. */
  isFull: boolean;
  /** Those after the position that was asked for, or all if that lies in another execution. Anyone may have sent them. */
  messages: unknown[];
}

/** Named lists of messages that only grow, and that every reader sees in one order. Each call may throw `Unreachable`. */
export interface MessageLogs {
  /** Does nothing if the log exists, whether open or closed. */
  open(name: string): Promise<void>;
  read(name: string, after?: LogPosition): Promise<LogPage | undefined>;
  /** Does nothing if that execution is closed or gone. */
  send(name: string, execution: string, message: Message): Promise<void>;
  close(name: string): Promise<void>;
}
