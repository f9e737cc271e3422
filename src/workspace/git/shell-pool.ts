// Starting a process copies its parent's memory map, which in a Temporal worker takes several times as long as a
// small git command does. So git is started by small shells that stay.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';

export interface ShellCommand {
  argv: string[];
  cwd: string;
  /** Added to the shell's own. */
  env: Record<string, string | undefined>;
  input?: string | Buffer;
}

export interface ShellResult {
  /** Undefined when the command was killed, or never ran. */
  exitCode?: number;
  stdout: string;
  stderr: string;
}

/** git's own exit codes end at 129, and a shell gives 126 and 127 for what it cannot run. */
const isAnswer = (code: number): boolean => code < 126 || code === 128 || code === 129;

const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
const octal = (byte: string): string => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;

export class Shells {
  private readonly idle = new Set<ChildProcessWithoutNullStreams>();

  constructor(private readonly env: NodeJS.ProcessEnv) {}

  async run({ argv, cwd, env, input = '' }: ShellCommand): Promise<ShellResult> {
    const [shell = this.start()] = this.idle;
    this.idle.delete(shell);
    const end = `\n${randomUUID()} `;
    const variables = Object.entries(env).map(([name, value]) =>
      value === undefined ? `unset ${name}` : `export ${name}=${quoted(value)}`,
    );
    const command = `(${[`cd ${quoted(cwd)} || exit 126`, ...variables, `exec ${argv.map(quoted).join(' ')}`].join('; ')})`;
    const bytes = Buffer.from(input)
      .toString('latin1')
      .replace(/[^\w ./]/g, octal);
    const fed = bytes ? `printf '${bytes}' | ${command}` : `${command} </dev/null`;

    hold(shell, 'ref');
    shell.stdin.write(`${fed}; printf '${end}%3d' $?; printf '${end}  0' >&2\n`);
    const [out, err] = await Promise.all([readUpTo(end, shell.stdout), readUpTo(end, shell.stderr)]);
    hold(shell, 'unref');
    if (out.code !== undefined && err.code !== undefined) this.idle.add(shell);
    return {
      exitCode: out.code !== undefined && isAnswer(out.code) ? out.code : undefined,
      stdout: out.text,
      stderr: err.text,
    };
  }

  /** Each also ends by itself when this process does. */
  close(): void {
    for (const shell of this.idle) shell.stdin.end();
    this.idle.clear();
  }

  private start(): ChildProcessWithoutNullStreams {
    // Detached: out of reach of Ctrl-C, which would otherwise cut a command short in the user's checkout.
    const shell = spawn('/bin/sh', { cwd: '/', env: this.env, detached: true });
    for (const source of [shell, shell.stdin]) source.on('error', () => undefined);
    return shell.on('exit', () => this.idle.delete(shell));
  }
}

function hold(shell: ChildProcessWithoutNullStreams, how: 'ref' | 'unref'): void {
  for (const handle of [shell, shell.stdin, shell.stdout, shell.stderr]) (handle as Socket)[how]();
}

/** Reads to the end mark and the three digits after it. With no code, the shell died first. */
function readUpTo(end: string, stream: Readable): Promise<{ text: string; code?: number }> {
  const chunks: Buffer[] = [];
  let tail = '';
  return new Promise((resolve) => {
    const finish = (code?: number): void => {
      stream.off('data', take).off('close', died);
      const all = Buffer.concat(chunks).toString();
      resolve({ text: (code === undefined ? all : all.slice(0, -tail.length)).replace(/\r?\n$/, ''), code });
    };
    const died = (): void => finish();
    const take = (chunk: Buffer): void => {
      chunks.push(chunk);
      tail = (tail + chunk.toString('latin1', Math.max(0, chunk.length - 64))).slice(-end.length - 3);
      if (tail.startsWith(end)) finish(Number(tail.slice(end.length)));
    };
    if (stream.destroyed) died();
    else stream.on('data', take).once('close', died);
  });
}
