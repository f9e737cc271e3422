import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { execa } from 'execa';
import type { SimpleGit } from 'simple-git';
import type { ShellResult, Shells } from './shell-pool.js';

type Env = Record<string, string | undefined>;

export interface GitOptions {
  env?: Env;
  config?: Record<string, string>;
  /** For commands that cross a network. */
  timeoutMs?: number;
  /** Where many short commands run, these start them. */
  shells?: Shells;
}

export interface GitResult {
  ok: boolean;
  exitCode: number | undefined;
  stdout: string;
  stderr: string;
}

export class GitError extends Error {
  override name = 'GitError';
  constructor(args: string[], stderr: string) {
    super(`git ${args[0]} failed: ${stderr.trim()}`);
  }
}

// Set when we are started from a hook or an alias; they would aim every command at that repository.
export const INHERITED_LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX|NAMESPACE)$/;

export function gitEnvironment(): Env {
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

/** Runs git in one place. No hook, prompt or maintenance ever runs, and a path is never a pattern. */
export class Git {
  private readonly flags: string[];

  constructor(
    readonly cwd: string,
    private readonly options: GitOptions = {},
  ) {
    const config = { 'core.hooksPath': '/dev/null', 'maintenance.auto': 'false', 'gc.auto': '0', ...options.config };
    this.flags = Object.entries(config).flatMap(([key, value]) => ['-c', `${key}=${value}`]);
  }

  get env(): Env {
    return { ...gitEnvironment(), ...this.options.env };
  }

  with({ env, config, timeoutMs = this.options.timeoutMs }: GitOptions, cwd = this.cwd): Git {
    return new Git(cwd, {
      timeoutMs,
      shells: this.options.shells,
      env: { ...this.options.env, ...env },
      config: { ...this.options.config, ...config },
    });
  }

  /** For commands whose exit code is the answer. */
  async try(args: string[], input?: string | Buffer): Promise<GitResult> {
    const { exitCode, stdout, stderr } = await this.execute([...this.flags, ...args], input);
    // A command that never ran or was killed has given no answer.
    if (exitCode === undefined) throw new GitError(args, stderr || 'it was killed.');
    return { ok: exitCode === 0, exitCode, stdout, stderr };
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

  /** For commands that stay and answer one request after another. */
  spawn(args: string[]): ChildProcessWithoutNullStreams {
    return spawn('git', [...this.flags, ...args], { cwd: this.cwd, env: this.env, detached: true });
  }

  /** For its parsers only: simple-git takes a silent failure for success, and is slow when git prints nothing. */
  async parsers(): Promise<SimpleGit> {
    const { simpleGit } = await import('simple-git');
    return simpleGit(this.cwd);
  }

  private async execute(args: string[], input?: string | Buffer): Promise<ShellResult> {
    const { shells, env = {}, timeoutMs } = this.options;
    if (shells && !timeoutMs) return shells.run({ argv: ['git', ...args], cwd: this.cwd, env, input });
    const {
      exitCode,
      stdout,
      stderr,
      shortMessage = '',
    } = await execa('git', args, {
      cwd: this.cwd,
      env: this.env,
      extendEnv: false,
      reject: false,
      timeout: timeoutMs,
      // Out of reach of Ctrl-C, which would otherwise cut a command short.
      detached: true,
      ...(input === undefined ? { stdin: 'ignore' } : { input }),
    });
    return { exitCode, stdout, stderr: exitCode === undefined ? shortMessage : stderr };
  }
}
