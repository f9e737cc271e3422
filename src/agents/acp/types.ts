import type { ErrorOutput } from '../output/classify-error.js';
import type { AgentEvent } from '../types.js';

/** The client's one argument, as JSON. The prompt comes on stdin. */
export interface ClientOptions {
  /** Starts the agent. */
  argv: [string, ...string[]];
  isReadOnly: boolean;
  /** To be chosen among those that the agent offers for its session. */
  model?: string;
}

/** What the client prints, one to a line. */
export type ClientEvent =
  | AgentEvent
  /** An error of the agent's, still to be classified. */
  | ({ type: 'error' } & ErrorOutput)
  /** The agent did something that the log does not show, so it is not idle. */
  | { type: 'progress' };
