import { chooseModel } from '../builtin/model/choice.js';
import type { SessionEvent } from '../builtin/types.js';
import { messageOf } from '../../lib/errors.js';
import { packageFile } from '../../lib/files.js';
import { toParser, type Adapter } from './adapter.js';
import type { AgentEvent } from '../types.js';

/** Holds the `Invocation`, as JSON. The lane's own settings are an agent's to edit, so the child never reads them. */
export const INVOCATION_VARIABLE = 'RALPH_INVOCATION';

function parse(event: SessionEvent): AgentEvent[] {
  if (event.type === 'text' || event.type === 'tool' || event.type === 'usage') return [event];
  if (event.type === 'notice') return [{ type: 'text', text: event.text }];
  if (event.type !== 'end') return [];
  if (event.outcome === 'trouble') return [{ type: 'outcome', finalText: '', trouble: event.trouble }];
  if (event.outcome !== 'interrupted') return [{ type: 'outcome', finalText: event.summary }];
  return [{ type: 'outcome', finalText: '', trouble: { kind: 'transient', message: event.summary } }];
}

/** Our own `agent` command, which hosts its session's workflow itself. */
export const builtin: Adapter = {
  signIn: "Set the provider's API key.",
  reportsCost: true,
  whyUnusable(settings, model) {
    try {
      chooseModel(settings, model, process.env);
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  },
  command: (invocation) => ({
    argv: [process.execPath, packageFile('dist', 'cli', 'main.js'), 'agent', '--json', '--no-confirm'],
    env: { [INVOCATION_VARIABLE]: JSON.stringify(invocation) },
  }),
  createParser: () => toParser(parse),
};
