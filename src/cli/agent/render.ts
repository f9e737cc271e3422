import yoctoSpinner from 'yocto-spinner';
import { cap } from '../../agents/builtin/truncate.js';
import { describeUsage } from '../../agents/builtin/transcript.js';
import type { Emit, Phase, SessionEvent } from '../../agents/builtin/types.js';
import { oneLine } from '../../lib/text.js';
import { colors, isTerminal, print, safe, safeJson, write } from '../render/output.js';

export interface View {
  show: Emit;
  /** Clears the way for a question, until `carryOn`. */
  rest(): void;
  resumeSpinner(): void;
}

const PHASE_COLORS = { observe: colors.cyan, plan: colors.magenta, act: colors.yellow, verify: colors.green };
const DIFF_COLORS: Record<string, (line: string) => string> = { '+': colors.green, '-': colors.red };
const EXCERPT = { lines: 12, bytes: 1500 };
const INDENT = ' '.repeat(8);
const ENDINGS = {
  done: colors.green('Done:'),
  failed: colors.red('Failed:'),
  question: colors.yellow('Question:'),
  cancelled: colors.yellow('Cancelled.'),
  answered: colors.dim('Answered, without declaring the task done.'),
  turns: colors.yellow('Paused:'),
  interrupted: colors.yellow('Interrupted.'),
  trouble: colors.red('Stopped:'),
};

export const jsonView = (): View => ({ show: (event) => print([safeJson(event)]), rest() {}, resumeSpinner() {} });

const label = (phase: Phase): string => PHASE_COLORS[phase](phase.padEnd(INDENT.length));
const indented = (text: string, paint: (line: string) => string): string[] =>
  text
    ? safe(text)
        .split('\n')
        .map((line) => INDENT + paint(line))
    : [];

export function terminalView(): View {
  const spinner = isTerminal ? yoctoSpinner({ stream: process.stdout, handleSignals: false }) : undefined;
  let session = '';
  let isMidText = false;
  let showsOutput = false;

  function rest(): void {
    spinner?.stop();
    if (isMidText) write('\n');
    isMidText = false;
  }

  function linesFor(event: SessionEvent): string[] {
    switch (event.type) {
      case 'session':
        session = event.id;
        return [
          colors.dim(
            safe(
              `${event.resumed ? 'Resumed session' : 'Session'} ${session}: ${event.model} (${event.provider}) in ${event.workspace}`,
            ),
          ),
        ];
      case 'tool':
        showsOutput = event.name.startsWith('run_');
        return [`${label(event.phase)}${colors.bold(oneLine(event.name, 40))} ${safe(oneLine(event.detail, 200))}`];
      case 'diff':
        return indented(event.diff, (line) => (DIFF_COLORS[line.charAt(0)] ?? colors.dim)(line));
      case 'result':
        if (event.failed) return indented(cap(event.output, EXCERPT), colors.red);
        return showsOutput || /^(declare_done|\w+(?<!read)_file)$/.test(event.name)
          ? indented(cap(event.output, EXCERPT), colors.dim)
          : [];
      case 'notice':
        return [colors.yellow(safe(event.text))];
      case 'end': {
        const heading = ENDINGS[event.outcome];
        const isOpen = ['turns', 'interrupted', 'trouble', 'question'].includes(event.outcome);
        const resume = isOpen
          ? `. Carry on with: ralph-temporal agent --resume ${session}${event.outcome === 'question' ? ' ANSWER' : ''}`
          : '';
        const says = heading.includes(':') ? `${heading} ${safe(event.summary)}` : heading;
        return [says, colors.dim(`Session so far: ${describeUsage(event.usage)}${resume}`)];
      }
      default:
        return [];
    }
  }

  return {
    rest,
    resumeSpinner: () => void spinner?.start('Working'),
    show(event) {
      if (event.type === 'delta') {
        spinner?.stop();
        write(`${isMidText ? '' : label('plan')}${safe(event.text).replaceAll('\n', `\n${INDENT}`)}`);
        isMidText = true;
        return;
      }
      rest();
      print(linesFor(event));
      if (event.type !== 'end' && event.type !== 'session')
        spinner?.start(event.type === 'thinking' ? 'Thinking' : 'Working');
    },
  };
}
