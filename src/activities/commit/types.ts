import type { Plan } from '../../plan/types.js';
import type { CommitMessages } from './message.js';

export interface CommitDraft {
  files: string;
  /** What the loop writes over those: the tick and the progress entry. */
  written: Map<string, Buffer>;
  messages: CommitMessages;
  /** The plan as the commit has it, if it has one. */
  plan?: Plan;
}
