import { bubblewrapArgs } from './bubblewrap.js';
import { landlockArgs } from './landlock.js';
import { sandboxExecArgs } from './sandbox-exec.js';
import type { Argv, SandboxBackendName, Rule, Sandbox } from './types.js';

export interface ProcessCommand {
  argv: Argv;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

const ARGS: Record<SandboxBackendName, (rules: Rule[], cwd: string) => string[]> = {
  bubblewrap: bubblewrapArgs,
  landlock: landlockArgs,
  'sandbox-exec': sandboxExecArgs,
};

/** The command that runs another inside a sandbox. */
export function confine({ argv, cwd, env }: ProcessCommand, { backend, policy }: Sandbox): ProcessCommand {
  // Perl would otherwise begin the output with a warning wherever the user's locale is not installed.
  const quiet = backend.name === 'landlock' && { PERL_BADLANG: '0' };
  return {
    argv: [backend.program, ...ARGS[backend.name](policy.rules, cwd), ...argv],
    cwd,
    env: { ...env, ...policy.env, ...quiet },
  };
}
