import { basename } from 'node:path';

const INTERPRETER = /^((ba|z|da)?sh|source|\.|node|tsx|ts-node|zx|bun|deno|python[\d.]*|ruby|perl|php)$/;
const OPTION_WITH_VALUE = /^(-r|--require|--import|--loader|--env-file|-W|-X|-[a-z]*o)$/;
const NO_SCRIPT = /^(-[cemp]|--(eval|print|check|test))$/;

/** The file that a command runs as a program, as opposed to those that it reads. */
export function findScript([program = '', ...args]: string[]): string | undefined {
  if (!INTERPRETER.test(basename(program))) return program.includes('/') ? program : undefined;
  const isShell = program.endsWith('sh');
  for (const [index, word] of args.entries()) {
    if (isShell ? word === '-n' : NO_SCRIPT.test(word)) return undefined;
    if (!/^(-.*|run)$/.test(word) && !OPTION_WITH_VALUE.test(args[index - 1] ?? '')) return word;
  }
  return undefined;
}

/** The value of the first of these options, and the words that are neither options nor that value. */
export function splitOption(args: string[], ...names: string[]): { value?: string; operands: string[] } {
  const words = args.flatMap((word) => (word.startsWith('--') ? word.split('=') : word));
  const index = words.findIndex((word) => names.includes(word));
  const value = index < 0 ? undefined : words.splice(index, 2)[1];
  return { value, operands: words.filter((word) => !word.startsWith('-')) };
}
