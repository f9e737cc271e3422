import type { SimpleGit } from 'simple-git';
import { MARKERS } from '../../lib/process/markers.js';
import { DEFAULT_TIMEOUT_MS, markCommand, withDeadline } from './deadline.js';

/**
 * Reads a log or a diff's summary through simple-git's parsers, under the same deadline as any git command.
 * Not for what decides a landing: simple-git takes a silent failure for success, and trims the names of files.
 */
export async function readWithSimpleGit<T>(
  cwd: string,
  command: 'status' | 'log' | 'diff',
  read: (git: SimpleGit) => Promise<T>,
): Promise<T> {
  const { simpleGit } = await import('simple-git');
  // simple-git refuses an environment with variables that could make git run a program, such as EDITOR.
  const { PATH, HOME, XDG_CONFIG_HOME, [MARKERS]: markers } = process.env;
  const { env, kill } = markCommand({ PATH, HOME, XDG_CONFIG_HOME, [MARKERS]: markers, GIT_OPTIONAL_LOCKS: '0' });
  const git = simpleGit(cwd, { allowEnvironment: ['GIT_OPTIONAL_LOCKS'] }).env(env);
  return withDeadline({ args: [command], cwd, timeoutMs: DEFAULT_TIMEOUT_MS }, () => ({ answer: read(git), kill }));
}
