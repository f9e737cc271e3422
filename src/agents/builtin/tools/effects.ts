// All that the agent does to the workspace. Each effect is guarded, confirmed and recorded before it happens.
import { mkdirSync, rmSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { structuredPatch } from 'diff';
import writeFileAtomic from 'write-file-atomic';
import { readIfThere } from '../../../lib/files.js';
import { digest, oneLine, printable } from '../../../lib/text.js';
import type { Checkpoints } from '../checkpoints.js';
import type { Conversation } from '../conversation.js';
import { findCommandViolation } from '../guardrails/commands.js';
import { locate, type Workspace } from '../guardrails/paths.js';
import { Refusal } from '../guardrails/refusal.js';
import { refuseNewSecrets } from '../guardrails/secrets.js';
import { readFileKind } from '../list-files.js';
import type { Shell } from '../shell.js';
import { cap } from '../truncate.js';
import type { Emit, Prompter } from '../types.js';
import type { Commands, PlannedChange, ToolOutcome } from './tool.js';

const LONGEST_DIFF = { lines: 400, bytes: 40_000 };
const NO_FILE = 'none';

export interface ApprovalPolicy {
  dryRun: boolean;
  confirmChanges: boolean;
  confirmCommands: boolean;
  autoCheckpoint: boolean;
}

interface EffectParts {
  policy: ApprovalPolicy;
  workspace: Workspace;
  conversation: Conversation;
  checkpoints: Checkpoints;
  shell: Shell;
  secrets: string[];
  prompter?: Prompter;
  emit: Emit;
}

export class Effects {
  constructor(private readonly parts: EffectParts) {}

  /** What became of the call in hand, if a process that has since ended had begun it and it must not run again. */
  async earlierAttempt(): Promise<ToolOutcome | undefined> {
    const { conversation, workspace, shell } = this.parts;
    const { intent } = conversation.state;
    if (intent?.kind === 'change') {
      const file = locate(workspace, intent.file, 'delete');
      const now = readFileKind(file) ? digest(readIfThere(file) ?? '', 32) : NO_FILE;
      return now === intent.digest ? { output: intent.output } : undefined;
    }
    if (!intent) return undefined;
    const output =
      'This command was cut off when the agent was interrupted, and was not run again. It may have done some or all ' +
      `of its work: check before you repeat it. Its output until then:\n${shell.outputOf(intent.job)}`;
    return { output, failed: true };
  }

  async changeFile({ file, before, after, question }: PlannedChange, signal: AbortSignal): Promise<ToolOutcome> {
    const { policy, workspace, conversation, secrets, emit } = this.parts;
    const path = relative(workspace.cwd, file);
    const verb = !after ? 'deleted' : before === undefined ? 'created' : 'changed';
    refuseNewSecrets(before ?? '', after?.text ?? '', secrets);
    emit({ type: 'diff', path, diff: diffOf(before ?? '', after?.text ?? '') });
    if (policy.dryRun) return { output: `Dry run: ${path} would be ${verb}. Go on as if it had been.` };

    if (question && policy.confirmChanges) await this.requirePermission(question, 'change', signal);
    if (before !== undefined) await this.checkpoint(`before ${path} was ${verb}`, [relative(workspace.root, file)]);
    const output = `${path} was ${verb}.`;
    const intent = { kind: 'change', file: path, digest: after ? digest(after.bytes, 32) : NO_FILE, output } as const;
    conversation.append({ type: 'intent', intent });
    if (!after) rmSync(file);
    else {
      mkdirSync(dirname(file), { recursive: true });
      writeFileAtomic.sync(file, after.bytes, { fsync: false });
    }
    return { output };
  }

  async runCommands({ commands, timeoutMs, isFromModel, ending }: Commands, signal: AbortSignal): Promise<ToolOutcome> {
    const { policy, conversation, shell } = this.parts;
    if (isFromModel) for (const { command } of commands) await this.permitCommand(command, signal);

    const outputs: string[] = [];
    for (const { command, cwd } of commands) {
      if (policy.dryRun) {
        outputs.push(`Dry run: \`${command}\` would be run.`);
        continue;
      }
      const job = String(conversation.entries.length);
      conversation.append({ type: 'intent', intent: { kind: 'command', job } });
      const { output, failed } = await shell.run(job, command, cwd, timeoutMs, signal);
      if (failed) return { output: ending ? `The task is not done: a check failed.\n${output}` : output, failed };
      outputs.push(output);
    }
    return { output: outputs.join('\n') || 'The project has no checks, so the work is unchecked.', ending };
  }

  private async permitCommand(command: string, signal: AbortSignal): Promise<void> {
    const { policy, conversation, secrets } = this.parts;
    const violation = findCommandViolation(command);
    if (violation) throw new Refusal(violation);
    refuseNewSecrets('', command, secrets);
    if (policy.dryRun) return;
    if (policy.confirmCommands && !conversation.state.commandsAllowed) {
      const answer = await this.requirePermission(`Run this?\n$ ${printable(command)}`, 'command', signal);
      if (answer === 'always') conversation.append({ type: 'commands-allowed' });
    }
    await this.checkpoint(`before $ ${command}`);
  }

  private async requirePermission(
    question: string,
    subject: 'change' | 'command',
    signal: AbortSignal,
  ): Promise<'once' | 'always'> {
    const { prompter } = this.parts;
    if (!prompter)
      throw new Refusal('This needs a confirmation, and with no terminal and no --no-confirm the answer is no.');
    const permission = await prompter.askPermission(question, subject, signal);
    if (permission.answer !== 'no') return permission.answer;
    throw new Refusal(permission.reason ? `The user declined, and said: ${permission.reason}` : 'The user declined.');
  }

  private async checkpoint(name: string, evenIfIgnored?: string[]): Promise<void> {
    const { policy, checkpoints, emit } = this.parts;
    if (!policy.autoCheckpoint) return;
    const { number } = await checkpoints.create(oneLine(name, 80), evenIfIgnored);
    emit({ type: 'notice', text: `Saved checkpoint ${number}.` });
  }
}

function diffOf(before: string, after: string): string {
  const patch = structuredPatch('', '', before, after, '', '', { context: 2, timeout: 500 });
  const lines = patch?.hunks.flatMap((hunk) => [`@@ -${hunk.oldStart} +${hunk.newStart} @@`, ...hunk.lines]);
  return cap(lines?.join('\n') ?? '(too many changes to show)', LONGEST_DIFF);
}
