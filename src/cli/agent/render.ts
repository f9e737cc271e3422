import yoctoSpinner from 'yocto-spinner';
import { cap } from '../../agents/builtin/truncate.js';
import { describeUsage } from '../../agents/builtin/transcript.js';
import type { Emit, Phase, SessionEnding, SessionEvent } from '../../agents/builtin/types.js';
import { oneLine } from '../../lib/text.js';
import { colors, isTerminal, print, safe, safeJson, write } from '../render/output.js';
import { lengthOfWholeBlocks, renderMarkdown } from './markdown.js';

export interface View {
  show: Emit;
  /** Clears the way for a question, until `resumeSpinner`. */
  pause(): void;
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

export const jsonView = (): View => ({ show: (event) => print([safeJson(event)]), pause() {}, resumeSpinner() {} });

const label = (phase: Phase): string => PHASE_COLORS[phase](phase.padEnd(INDENT.length));
const indented = (text: string, paint: (line: string) => string): string[] =>
  text
    ? safe(text)
        .split('\n')
        .map((line) => INDENT + paint(line))
    : [];

const NARROWEST_TEXT = 20;
const layOut = (markdown: string): string[] =>
  renderMarkdown(markdown, Math.max(NARROWEST_TEXT, (process.stdout.columns || 80) - INDENT.length));

const describeRemarks = ({ unverified = [], proposals = [] }: SessionEnding): string[] =>
  [
    ...unverified.map((criterion) => `Not verified: ${criterion}`),
    ...proposals.map(({ title, description }) => `Proposed: ${title}. ${description}`),
  ].map(safe);

export function terminalView(): View {
  const spinner = isTerminal ? yoctoSpinner({ stream: process.stdout, handleSignals: false }) : undefined;
  let session = '';
  let isMidText = false;
  let showsOutput = false;
  /** The end of the reply that is arriving, which a terminal shows once its Markdown block is whole. */
  let unshown = '';

  function showBlocks(length: number): void {
    const lines = layOut(unshown.slice(0, length));
    unshown = unshown.slice(length);
    if (!lines.length) return;
    const [first, ...others] = lines;
    print([...(isMidText ? ['', INDENT + first] : [label('plan') + first]), ...others.map((line) => INDENT + line)]);
    isMidText = true;
  }

  function showText(text: string): void {
    if (!isTerminal) {
      write(`${isMidText ? '' : label('plan')}${safe(text).replaceAll('\n', `\n${INDENT}`)}`);
      isMidText = true;
      return;
    }
    unshown += text;
    const length = lengthOfWholeBlocks(unshown);
    if (!length) return;
    spinner?.stop();
    showBlocks(length);
    spinner?.start('Writing');
  }

  function pause(): void {
    spinner?.stop();
    if (isTerminal) showBlocks(unshown.length);
    else if (isMidText) write('\n');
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
        const summary = isTerminal && event.outcome === 'done' ? layOut(event.summary).join('\n') : safe(event.summary);
        const says = heading.includes(':') ? `${heading} ${summary}` : heading;
        const remarks = event.outcome === 'done' ? describeRemarks(event) : [];
        return [says, ...remarks, colors.dim(`Session so far: ${describeUsage(event.usage)}${resume}`)];
      }
      default:
        return [];
    }
  }

  return {
    pause,
    resumeSpinner: () => void spinner?.start('Working'),
    show(event) {
      if (event.type === 'delta') return showText(event.text);
      pause();
      print(linesFor(event));
      if (event.type !== 'end' && event.type !== 'session')
        spinner?.start(event.type === 'thinking' ? 'Thinking' : 'Working');
    },
  };
}
