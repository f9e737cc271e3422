import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { messageOf } from '../../lib/errors.js';
import { DEFAULT_TIMEOUT_MS, markCommand, withDeadline, type Env, type GitCommand } from './deadline.js';
import { GitError } from './errors.js';

export { GitError };

export interface GitOptions {
  env?: Env;
  config?: Record<string, string>;
  /** The deadline of each command. */
  timeoutMs?: number;
}

export interface GitResult {
  ok: boolean;
  exitCode: number;
  stdout: string;
  stderr: string;
}

/** Who commits where the repository names nobody, and for commits that only we read. */
export const STAND_IN_IDENTITY = { 'user.name': 'ralph-temporal', 'user.email': 'ralph-temporal@localhost' };

const CONFIG = {
  'core.hooksPath': '/dev/null',
  'maintenance.auto': 'false',
  'gc.auto': '0',
  // By default git flushes neither loose objects, refs nor the index, so a power cut can leave any of them empty.
  'core.fsync': 'added,reference',
  // The default on macOS leaves the data in the disk's cache. Emptying that is slow, so it is done once a command.
  'core.fsyncMethod': process.platform === 'darwin' ? 'batch' : 'fsync',
};

// Set when we are started from a hook or an alias; they would aim every command at that repository.
export const INHERITED_LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX|NAMESPACE)$/;

function gitEnvironment(): Env {
  const inherited = Object.entries(process.env).filter(([name]) => !INHERITED_LOCATION.test(name));
  const quiet = {
    GIT_TERMINAL_PROMPT: '0',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_LITERAL_PATHSPECS: '1',
    LC_MESSAGES: 'C',
    LANGUAGE: '',
  };
  return { ...Object.fromEntries(inherited), ...quiet };
}

/**
 * Runs git in one folder. No hook, prompt or maintenance ever runs, and a path is never a pattern.
 * Each command has a deadline, and heeds the signal of `withGitStopSignal`.
 */
export class Git {
  private readonly flags: string[];

  constructor(
    readonly cwd: string,
    private readonly options: GitOptions = {},
  ) {
    const config = { ...CONFIG, ...options.config };
    this.flags = Object.entries(config).flatMap(([key, value]) => ['-c', `${key}=${value}`]);
  }

  get env(): Env {
    return { ...gitEnvironment(), ...this.options.env };
  }

  with({ env, config, timeoutMs = this.options.timeoutMs }: GitOptions, cwd = this.cwd): Git {
    return new Git(cwd, {
      timeoutMs,
      env: { ...this.options.env, ...env },
      config: { ...this.options.config, ...config },
    });
  }

  /** For commands whose exit code is the answer. */
  try(args: string[], input?: string | Buffer): Promise<GitResult> {
    return withDeadline(this.describe(args), () => {
      const { child, kill } = this.spawn(args);
      return { answer: collectResult(child, args, input), kill };
    });
  }

  async run(args: string[], input?: string | Buffer): Promise<string> {
    const { ok, stdout, stderr } = await this.try(args, input);
    if (!ok) throw new GitError(args, stderr || stdout);
    return stdout;
  }

  /** For commands that were given `-z`. */
  async list(args: string[], input?: string): Promise<string[]> {
    return (await this.run(args, input)).split('\0').filter(Boolean);
  }

  /** The caller sets the deadline. A task takes some twenty commands, and through execa each would cost twice as much. */
  spawn(args: string[]): { child: ChildProcessWithoutNullStreams; kill: () => Promise<void> } {
    const { env, kill } = markCommand(this.env);
    // Out of reach of Ctrl-C, which would otherwise cut a command short.
    const child = spawn('git', [...this.flags, ...args], { cwd: this.cwd, env, detached: true });
    return { child, kill: () => kill(child) };
  }

  describe(args: string[]): GitCommand {
    return { args, cwd: this.cwd, timeoutMs: this.options.timeoutMs ?? DEFAULT_TIMEOUT_MS };
  }
}

/** A command that never ran or was killed has given no answer, and throws. */
async function collectResult(
  child: ChildProcessWithoutNullStreams,
  args: string[],
  input: string | Buffer | undefined,
): Promise<GitResult> {
  const closed = once(child, 'close').catch((error: unknown) => {
    throw new GitError(args, messageOf(error));
  });
  // With no file descriptor left, it has neither a process nor streams.
  if (!child.pid) await closed;
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
  child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
  // Git may end without reading its input.
  child.stdin.on('error', () => undefined).end(input);
  await closed;
  const { exitCode, signalCode } = child;
  if (exitCode === null) throw new GitError(args, `it was killed with ${signalCode}.`);
  return { ok: exitCode === 0, exitCode, stdout: toText(stdout), stderr: toText(stderr) };
}

const toText = (chunks: Buffer[]): string =>
  Buffer.concat(chunks)
    .toString()
    .replace(/\r?\n$/, '');

/** The commit of each ref that begins with one of the prefixes. */
export async function listRefs(git: Git, ...prefixes: string[]): Promise<Map<string, string>> {
  const lines = await git.run(['for-each-ref', '--format=%(refname) %(objectname)', ...prefixes]);
  return new Map(lines.split('\n').flatMap((line) => (line ? [line.split(' ') as [string, string]] : [])));
}
