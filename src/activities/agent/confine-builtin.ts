import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { loopSessionId, sessionFolder } from '../../agents/builtin/sessions.js';
import { privateFolder } from '../../lib/files.js';
import { lastServer, PORT_VARIABLE } from '../../temporal/dev-server/files.js';

/**
 * The built-in agent is this program, and a sandbox closes RALPH_HOME to it. It gets a home inside its session's folder,
 * through which it finds that session and no other, and is told where the local server listens.
 */
export function prepareBuiltinHome(attemptId: string): { folder: string; env: Record<string, string | undefined> } {
  const folder = sessionFolder(loopSessionId(attemptId));
  const home = join(folder, 'home');
  rmSync(home, { recursive: true, force: true });
  symlinkSync('../..', join(privateFolder(home), 'sessions'));
  return { folder, env: { RALPH_HOME: home, [PORT_VARIABLE]: lastServer()?.port.toString() } };
}
