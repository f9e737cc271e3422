import { basename } from 'node:path';
import { parse, type ParseEntry } from 'shell-quote';

const PREFIX = /^(\w+=.*|-.*|env|exec|time|command|if|then|else|elif|do|while|!|\{|cross-env|dotenv|npx|bunx|c8|nyc)$/s;
const RUNS_IN_ENVIRONMENT = /^(uv|poetry|pipenv|pdm|hatch) run$|^(npm|pnpm|yarn|bundle) exec$/;
const INTERPRETER = /^((ba|z|da)?sh|source|\.|node|tsx|ts-node|zx|bun|deno|python[\d.]*|ruby|perl|php)$/;
const OPTION_WITH_VALUE = /^(-r|--require|--import|--loader|--env-file|-W|-X|-[a-z]*o)$/;
const NO_SCRIPT = /^(-[cemp]|--(eval|print|check|test))$/;

function tokenize(line: string): ParseEntry[] {
  try {
    return parse(line, (name) => `$${name}`);
  } catch {
    // A substitution that only a real shell understands.
    return [];
  }
}

function withoutPrefixes(words: string[]): string[] {
  if (RUNS_IN_ENVIRONMENT.test(words.slice(0, 2).join(' '))) return withoutPrefixes(words.slice(2));
  if (words[0] === 'timeout') return withoutPrefixes(words.slice(2));
  return PREFIX.test(words[0] ?? '') ? withoutPrefixes(words.slice(1)) : words;
}

/** The simple commands in shell text, each as its words from the program on. */
export function parseCommands(text: string): string[][] {
  const commands: string[][] = [];
  for (const line of text.replaceAll('\\\n', ' ').split('\n')) {
    commands.push([]);
    for (const token of tokenize(line)) {
      if (typeof token === 'string') commands.at(-1)?.push(token);
      else if ('pattern' in token) commands.at(-1)?.push(token.pattern);
      else if ('op' in token && /[<>]/.test(token.op)) commands.at(-1)?.push(token.op);
      else commands.push([]);
    }
  }
  return commands.map(withoutPrefixes).filter((words) => words.length);
}

/** The file that a command runs as a program, as opposed to those that it reads. */
export function findScript([program = '', ...args]: string[]): string | undefined {
  if (!INTERPRETER.test(basename(program))) return program.includes('/') ? program : undefined;
  const isShell = program.endsWith('sh');
  for (const [index, word] of args.entries()) {
    if (isShell ? word === '-n' : NO_SCRIPT.test(word)) return undefined;
    if (!/^(-.*|<|run)$/.test(word) && !OPTION_WITH_VALUE.test(args[index - 1] ?? '')) return word;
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
