import { readFileSync } from 'node:fs';
import { createReader, type ProcessEnd } from '../../src/agents/output/reader.js';

/** Feeds lines to a reader. Objects are printed as JSON. */
export function read(tool: string, lines: (string | object)[], end: Partial<ProcessEnd> = {}, prompt?: string) {
  const reader = createReader(tool, prompt);
  const log = lines.flatMap((line) => reader.read(typeof line === 'string' ? line : JSON.stringify(line)));
  return { log, ...reader.finish({ exitCode: 0, stderrTail: '', ...end }) };
}

/** The output of a real CLI, captured against a scripted model server. */
export const readCapture = (name: string, exitCode: number | undefined) =>
  read(name.split('/')[0]!, readFileSync(`tests/agents/fixtures/${name}.jsonl`, 'utf8').split('\n'), { exitCode });

export const claudeSays = (text: string, more = {}) => ({ type: 'result', is_error: false, result: text, ...more });
