import type { Prompter } from '../../agents/builtin/types.js';
import { askChoice, askText } from '../prompts/questions.js';
import { interruptTask, type KeyWatcher } from './keys.js';
import type { View } from './render.js';

const CHANGE_OPTIONS = [
  { value: 'once', label: 'Yes' },
  { value: 'no', label: 'No' },
] as const;
const COMMAND_OPTIONS = [
  { value: 'once', label: 'Yes, just once' },
  { value: 'always', label: 'Yes, and any later command in this session' },
  { value: 'no', label: 'No' },
] as const;

/** Puts the agent's questions to the user. Cancelling one interrupts the task, as Ctrl-C does at any other time. */
export function createPrompter(view: View, keys: KeyWatcher): Prompter {
  async function takeTerminal<T>(ask: () => Promise<T | undefined>, signal: AbortSignal): Promise<T | undefined> {
    signal.throwIfAborted();
    view.pause();
    const answer = await keys.suspendedFor(ask);
    if (answer === undefined && !signal.aborted) interruptTask();
    signal.throwIfAborted();
    view.resumeSpinner();
    return answer;
  }

  return {
    ask: (question, signal) => takeTerminal(() => askText(question, signal), signal),
    async askPermission(question, subject, signal) {
      const options = [...(subject === 'command' ? COMMAND_OPTIONS : CHANGE_OPTIONS)];
      const answer = await takeTerminal(() => askChoice(question, options, { initialValue: 'no', signal }), signal);
      if (answer === 'once' || answer === 'always') return { answer };
      const reason = await takeTerminal(() => askText('What should it do instead? (Enter to skip)', signal), signal);
      return { answer: 'no', reason };
    },
  };
}
