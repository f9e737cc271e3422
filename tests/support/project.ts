import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa, type ResultPromise } from 'execa';
import { runCommand, type RunningCommand } from './command.js';
import { tempFolder, writeFiles, type Files } from './folders.js';
import { readWithPids } from './processes.js';
import { withBubblewrap } from './sandbox.js';
import { stopWithTest } from './unfinished.js';

export const CLI = resolve('dist/cli/main.js');

/** A test's command ends before optimised code repays its compiling. Benchmarks run it as users do. */
const NODE_FLAGS = process.env.JEST_WORKER_ID ? ['--no-opt'] : [];

/** An agent that does its task: it leaves a file named after it. */
export const HONEST = 'echo "$RALPH_TASK_ID" > "$RALPH_TASK_ID.txt"';

/** Each process of the agent adds a line to `calls()`. */
export const logged = (agent: string): string =>
  `echo "$RALPH_ROLE $RALPH_TASK_ID $RALPH_ATTEMPT" >> "$NOTES/calls"\n${agent}`;

export type Cli = ResultPromise<{ reject: false; all: true; stdin: 'ignore' }>;

/** A plan with the tasks T1, T2 and so on. `extras` adds fields by id. */
export function planOf(count: number, extras: Record<string, object> = {}): object {
  const userStories = Array.from({ length: count }, (_, index) => {
    const id = `T${index + 1}`;
    return {
      id,
      title: `Task ${index + 1}`,
      acceptanceCriteria: ['It works'],
      priority: 1,
      passes: false,
      ...extras[id],
    };
  });
  return { project: 'Sample', branchName: 'ralph/sample', userStories };
}

export async function until<T>(isMet: () => T | Promise<T>, timeoutMs = 40_000): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline;) {
    const asked = Date.now();
    const value = await isMet();
    if (value) return value;
    // A question that starts a command is costly, and would otherwise slow down what it waits for.
    await sleep(Math.min(25 + Date.now() - asked, 1000));
  }
  throw new Error(`Timed out waiting for ${isMet}`);
}

export interface ProjectOptions {
  name?: string;
  commit?: boolean;
  identity?: boolean;
  /** Use a Temporal server of the project's own, which a test may kill. */
  ownServer?: boolean;
}

interface CommandOptions {
  cwd?: string;
  env?: Record<string, string>;
}

/** A real repository with a home of its own. Scripts can leave notes outside it, in `$NOTES`. */
export class Project {
  readonly notes = tempFolder();
  /** Holds what a sandbox protects. Landlock lets no file be made beside such a folder, so the notes are elsewhere. */
  private readonly base = tempFolder();
  readonly home = join(this.base, 'ralph-home');
  readonly userHome = writeFiles(join(this.base, 'home'), {});
  readonly root: string;
  readonly env: Record<string, string | undefined>;

  constructor(files: Files, { name = 'app', commit = true, identity = true, ownServer = false }: ProjectOptions = {}) {
    this.root = writeFiles(join(this.base, name), files);
    // Only Node and npm are taken from Node's folder, where agents are installed too.
    const bin = writeFiles(
      join(this.notes, 'bin'),
      Object.fromEntries(
        ['node', 'npm', 'npx'].map((tool) => [
          tool,
          `#!/bin/sh\nexec '${join(dirname(process.execPath), tool)}' "$@"\n`,
        ]),
      ),
    );
    this.env = {
      PATH: `${withBubblewrap(bin)}:/usr/bin:/bin`,
      HOME: this.userHome,
      TMPDIR: process.env.RALPH_TEST_ROOT,
      RALPH_SANDBOX: process.env.RALPH_SANDBOX,
      RALPH_MARKERS: process.env.RALPH_MARKERS,
      NOTES: this.notes,
      RALPH_HOME: this.home,
      GIT_CONFIG_NOSYSTEM: '1',
      TEMPORAL_ADDRESS: ownServer ? undefined : process.env.RALPH_TEST_TEMPORAL_ADDRESS,
    };
    if (ownServer)
      writeFiles(this.home, {
        'config.toml': `temporal_path = ${JSON.stringify(process.env.RALPH_TEST_TEMPORAL_BINARY)}\n`,
      });
    this.git('init', '-q', '-b', 'main');
    if (identity) appendFileSync(join(this.root, '.git/config'), '[user]\nname = Test\nemail = test@example.com\n');
    if (commit) this.commit('Begin');
  }

  /** Runs a command as a process of its own, which a test can kill. */
  cli(args: string[], { cwd = '.', env = {} }: CommandOptions = {}): Cli {
    const options = {
      cwd: resolve(this.root, cwd),
      env: { ...this.env, ...env },
      extendEnv: false,
      stdin: 'ignore',
    } as const;
    return execa(process.execPath, [...NODE_FLAGS, CLI, ...args], { ...options, reject: false, all: true });
  }

  /** Runs `start` with a shell script for an agent. */
  start(agent: string, ...args: string[]): Cli {
    return this.cli(['start', '--agent-cmd', logged(agent), ...args]);
  }

  /** Like `cli`, in the test's own process, at a fraction of the cost. */
  cliHere(args: string[], { cwd = '.', env = {} }: CommandOptions = {}): RunningCommand {
    const place = { cwd: resolve(this.root, cwd), env: { ...this.env, ...env } };
    const command = runCommand(args, place);
    const result = stopWithTest(command, () => runCommand(['stop'], place));
    return Object.assign(result, { output: command.output });
  }

  /** Like `start`, in the test's own process. */
  startHere(agent: string, ...args: string[]): RunningCommand {
    return this.cliHere(['start', '--agent-cmd', logged(agent), ...args]);
  }

  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  async status(): Promise<any> {
    return JSON.parse((await this.cliHere(['status', '--json'])).stdout);
  }

  git(...args: string[]): string {
    const options = { cwd: this.root, env: this.env, encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity } as const;
    return execFileSync('git', args, options).replace(/\r?\n$/, '');
  }

  commit(message: string, files: Files = {}): void {
    this.write(files);
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '--no-verify', '-m', message);
  }

  write(files: Files): void {
    writeFiles(this.root, files);
  }

  read(path: string): string {
    return readFileSync(join(this.root, path), 'utf8');
  }

  has(path: string): boolean {
    return existsSync(join(this.root, path));
  }

  /** The ids of the tasks that landed, oldest first. */
  landed(revision = 'HEAD'): string[] {
    const subjects = this.git('log', '--reverse', '--format=%s', revision).split('\n');
    return subjects.flatMap((subject) => /^feat: (\S+) - /.exec(subject)?.[1] ?? []);
  }

  /** Empty until it is written. Process ids from `printPid` come as this process sees them. */
  note(name: string): string {
    const path = join(this.folderOf(name), name);
    return existsSync(path) ? readWithPids(path) : '';
  }

  leaveNote(name: string, content = 'yes'): void {
    writeFiles(this.folderOf(name), { [name]: content });
  }

  /** A name that begins with `ralph-home/` is a file of the product's own. */
  private folderOf(note: string): string {
    return note.startsWith('ralph-home/') ? this.base : this.notes;
  }

  calls(): string[] {
    return this.note('calls').split('\n').filter(Boolean);
  }
}
