// Questions in a terminal. They go to stderr, so that stdout can be piped. Each gives undefined if the user cancels it.
import * as clack from '@clack/prompts';
import { printable } from '../../lib/text.js';

const CTRL_D = '\u0004';
clack.updateSettings({ withGuide: false, aliases: { [CTRL_D]: 'cancel' } });

export const canAsk = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

const common = (question: string, signal?: AbortSignal) => ({
  message: printable(question),
  output: process.stderr,
  signal,
});

export async function askYesOrNo(question: string): Promise<boolean | undefined> {
  const answer = await clack.confirm({ ...common(question), initialValue: false });
  return clack.isCancel(answer) ? undefined : answer;
}

export async function askText(question: string, signal?: AbortSignal): Promise<string | undefined> {
  const answer = await clack.text({ ...common(question, signal), defaultValue: '' });
  return clack.isCancel(answer) ? undefined : answer;
}

/** Gives the `value` of the chosen option. */
export async function askChoice<Value extends string>(
  question: string,
  options: { value: Value; label: string }[],
  { initialValue, signal }: { initialValue?: Value; signal?: AbortSignal } = {},
): Promise<Value | undefined> {
  const answer = await clack.select<string>({ ...common(question, signal), options, initialValue });
  return options.find(({ value }) => value === answer)?.value;
}
