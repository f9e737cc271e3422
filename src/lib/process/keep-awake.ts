import { spawn } from 'node:child_process';

/** Each holds for as long as `cat` runs, and `cat` ends with its input: also when this process is killed. */
const [PROGRAM, ...ARGS]: [string, ...string[]] =
  process.platform === 'darwin'
    ? ['caffeinate', '-i', 'cat']
    : ['systemd-inhibit', '--what=idle:sleep', '--who=ralph-temporal', '--why=A run is under way', 'cat'];

/** Keeps an idle machine from going to sleep, until the returned function is called. */
export function keepAwake(): () => void {
  const child = spawn(PROGRAM, ARGS, { cwd: '/', env: process.env, stdio: ['pipe', 'ignore', 'ignore'] });
  // A server or a container has no such program, and does not sleep either.
  child.on('error', () => undefined).unref();
  return () => void child.stdin.destroy();
}
