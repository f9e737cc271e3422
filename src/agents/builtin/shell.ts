import { join } from 'node:path';
import prettyMs from 'pretty-ms';
import { runJob, stopJob } from '../../lib/process/job.js';
import { readIfThere } from '../../lib/files.js';
import type { ToolResult } from './types.js';
import { explainRefusal } from '../../lib/sandbox/refusals.js';
import type { Sandbox } from '../../lib/sandbox/types.js';

/** Runs a session's commands. `job` names one of them, and its log. */
export class Shell {
  constructor(
    private readonly sessionFolder: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly secrets: string[],
    private readonly createSandbox?: () => Sandbox,
  ) {}

  async run(job: string, command: string, cwd: string, timeoutMs: number, signal: AbortSignal): Promise<ToolResult> {
    const sandbox = this.createSandbox?.();
    const { end, exitCode } = await runJob(
      {
        folder: this.jobFolder,
        owner: this.sessionFolder,
        argv: ['sh', '-c', command],
        cwd,
        env: { ...this.env, PWD: cwd, CI: '1' },
        timeoutMs,
        log: this.logOf(job),
        secrets: this.secrets,
        sandbox,
      },
      signal,
    );
    signal.throwIfAborted();
    const how =
      end === 'exited'
        ? `Exit code ${exitCode}`
        : end === 'timeout'
          ? `Timed out after ${prettyMs(timeoutMs)}`
          : 'Killed';
    const [output, failed] = [this.outputOf(job), end !== 'exited' || exitCode !== 0];
    const advice = failed && sandbox && explainRefusal(sandbox, output);
    return { output: `$ ${command}\n${output}${advice ? `[${advice}]\n` : ''}[${how}]`, failed };
  }

  /** Ends a command that outlived the process which started it. */
  stop(): Promise<void> {
    return stopJob(this.jobFolder);
  }

  outputOf(job: string): string {
    return readIfThere(this.logOf(job))?.toString() ?? '';
  }

  private get jobFolder(): string {
    return join(this.sessionFolder, 'job');
  }

  private logOf(job: string): string {
    return join(this.sessionFolder, 'commands', `${job}.log`);
  }
}
