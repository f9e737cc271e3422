import { oneLine } from '../../lib/text.js';
import { summarizeInput } from './adapter.js';
import type { AgentError } from '../types.js';

type Input = Record<string, unknown>;

export interface Denial {
  tool_name: string;
  tool_input?: Input;
}

interface DenialWatch {
  sawCall(tool: string, input?: Input): void;
  classify(denials: Denial[]): AgentError | undefined;
}

const FILE_TOOLS = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'];
const WRITING_COMMAND = /(?<![\d=>-])>>? ?(?!&|\/dev\/)[^\s>]|\b(tee|touch|cp|mv|patch|sed -i|git (apply|commit))\b/;

const isWrite = (tool: string, input?: Input): boolean =>
  FILE_TOOLS.includes(tool) || (tool === 'Bash' && WRITING_COMMAND.test(summarizeInput(input)));

/** Claude Code reports success even when it was allowed to change nothing. Another attempt would fare no better. */
export function createDenialWatch(): DenialWatch {
  let writes = 0;
  return {
    sawCall(tool, input) {
      if (isWrite(tool, input)) writes++;
    },
    classify(denials) {
      const denied = denials.filter((denial) => isWrite(denial.tool_name, denial.tool_input));
      if (denied.length === 0 || denied.length < writes) return undefined;
      const calls = denied
        .slice(0, 3)
        .map((call) => `${call.tool_name}: ${oneLine(summarizeInput(call.tool_input), 200)}`);
      return {
        kind: 'fatal',
        message:
          `Every write was denied (${calls.join('; ')}). ` +
          "Allow it in the agent's permission rules and hooks: .claude/settings.json, or your managed settings.",
      };
    },
  };
}
