// How each tool is given its plan and started.
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Files } from '../../tests/support/folders.js';
import { CLI } from '../../tests/support/project.js';
import type { Input } from './inputs.js';
import { checkOf, titleOf, type Habits } from './script.js';

export interface Contestant {
  name: string;
  habits: Habits;
  files(input: Input): Files;
  command(input: Input): [string, ...string[]];
}

const PEERS = ['ralph-tui@0.11.0', 'ralphy-cli@4.7.2', 'bun@1.5.0'];
const PEERS_FOLDER = join(homedir(), '.cache', 'ralph-temporal-bench');
const installed = (path: string): string => join(PEERS_FOLDER, 'node_modules', path);

let installation: Promise<unknown> | undefined;

/** About 900 MB, which later runs reuse. */
export async function installPeers(): Promise<void> {
  mkdirSync(PEERS_FOLDER, { recursive: true });
  await (installation ??= execa`npm install --prefix ${PEERS_FOLDER} --save-exact --prefer-offline --no-audit ${PEERS}`);
}

/** About as long as the text of a real story, which is 0.8 kB. */
const DESCRIPTION = 'Make the part, and keep to what the other parts do. '.repeat(14).trim();

const prdOf = ({ name, tasks, hiddenOrder }: Input): object => ({
  name,
  userStories: tasks.map(({ id, priority, dependsOn }) => ({
    id,
    title: titleOf(id),
    description: DESCRIPTION,
    acceptanceCriteria: ['The check passes'],
    priority,
    dependsOn: hiddenOrder ? undefined : dependsOn,
    passes: false,
  })),
});

export const OURS: Contestant = {
  name: 'ralph-temporal',
  habits: { checks: false, commits: false },
  files: (input) => ({ 'prd.json': prdOf(input) }),
  command: (input) => [
    process.execPath,
    ...[CLI, 'start', '--tool', 'claude', '--parallel', `${input.lanes}`, '--check', checkOf(input)],
    ...(input.checksAtOnce ? ['--max-checks', `${input.checksAtOnce}`] : []),
    ...(input.hiddenOrder || input.tasks.some(({ level }) => level) ? [] : ['--independent']),
  ],
};

const RALPH_TUI_SETTINGS = `configVersion = "2.1"
agent = "claude"
tracker = "json"
autoCommit = true
iterationDelay = 0

[notifications]
enabled = false
`;

export const ralphTui = (mode: 'parallel' | 'serial'): Contestant => ({
  name: `ralph-tui ${mode}`,
  habits: { checks: true, commits: false },
  files: (input) => ({
    'prd.json': prdOf(input),
    '.gitignore': '.ralph-tui/\n',
    '.ralph-tui/config.toml': RALPH_TUI_SETTINGS,
  }),
  command: ({ lanes, tasks }) => [
    installed('.bin/bun'),
    ...[installed('ralph-tui/dist/cli.js'), 'run', '--prd', 'prd.json', '--headless', '--no-setup'],
    ...['--iterations', `${tasks.length * 2}`],
    ...(mode === 'parallel' ? ['--parallel', `${lanes}`, '--direct-merge'] : ['--serial']),
  ],
});

/** Its plans have no dependencies. The nearest thing is a group for each level, which it runs in turn. */
export const ralphy = (mode: 'parallel' | 'serial'): Contestant => ({
  name: `ralphy ${mode}`,
  habits: { checks: true, commits: true },
  files: ({ tasks, hiddenOrder }) => ({
    'tasks.json': {
      tasks: tasks.map(({ id, level }) => ({
        title: titleOf(id),
        completed: false,
        parallel_group: hiddenOrder ? undefined : level + 1,
      })),
    },
  }),
  command: ({ lanes }) => [
    process.execPath,
    ...[installed('ralphy-cli/bin.js'), '--no-browser', '--json', 'tasks.json'],
    ...(mode === 'parallel' ? ['--parallel', '--max-parallel', `${lanes}`] : []),
  ],
});
