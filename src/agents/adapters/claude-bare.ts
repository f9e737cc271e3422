// Claude Code's makers plan to make `--bare` the default for `-p`, and no flag turns it off yet. In that mode it reads
// neither CLAUDE.md, hooks nor the subscription's sign-in, and a whole night's work would be done without them.
import { toParser, type Parser } from './adapter.js';

/** The last version known to start with all of the user's set-up. */
const TESTED_VERSION = '2.1.358';
/** For an agent that implements, and for one that only reads. */
const BARE_TOOLS = ['Bash,Edit,Read', 'Read'];

interface Start {
  type: string;
  subtype?: string;
  claude_code_version?: string;
  tools?: string[];
  memory_paths?: unknown;
}

export const isBareOnPurpose = (): boolean => /^(1|true|yes|on)$/i.test(process.env.CLAUDE_CODE_SIMPLE ?? '');

/** The first line does not name the mode. It shows in the few tools that are left, and in the lack of a memory. */
export const refuseBareMode: Parser = toParser(
  ({ subtype, claude_code_version: version, tools, memory_paths }: Start) => {
    if (subtype !== 'init' || !version || memory_paths || isBareOnPurpose()) return [];
    const ownTools = tools?.filter((name) => !name.startsWith('mcp__')).sort();
    if (!BARE_TOOLS.includes(String(ownTools)) || version.localeCompare(TESTED_VERSION, 'en', { numeric: true }) < 0)
      return [];
    const message =
      `Claude Code ${version} started in bare mode, without your CLAUDE.md, hooks and subscription. ` +
      `Run "npm install -g @anthropic-ai/claude-code@${TESTED_VERSION}", or set CLAUDE_CODE_SIMPLE=1 to do without them.`;
    return [{ type: 'unusable', message }];
  },
);
