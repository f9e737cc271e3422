// Catches a model's careless commands. It is no sandbox: a script can do whatever these commands can.
import { basename } from 'node:path';
import { parse, type Command, type SyntaxNode } from 'unbash';
import { listNodes, listWords } from '../../../lib/shell/syntax.js';
import { unwrapCommand, listOperands, type Words } from '../../../lib/shell/wrappers.js';

const ELEVATORS = /^(sudo|doas|su|pkexec)$/;
const DOWNLOADERS = /^(curl|wget|fetch|https?|aria2c)$/;
const SHELLS = /^((ba|z|da|k|a|c|tc|fi)?sh|eval|source|\.)$/;
const INTERPRETERS = /^(python[\d.]*|node|perl|ruby|php)$/;
const INTERPRETER_OPTION_WITH_VALUE = /^(-[WXr]|--(require|import|input-type))$/;
/** As in `python3 -mjson.tool`. */
const ATTACHED_PROGRAM = /^(-[cme].|--(eval|print)=)/;

const PIPED_DOWNLOAD = 'Running a download as a script is refused. Use the package manager.';

/** Why `script` may not run, if it may not. */
export function findCommandViolation(script: string): string | undefined {
  for (const node of listNodes(parse(script))) {
    const objection =
      node.type === 'Command' ? objectionToCommand(node) : node.type === 'Pipeline' && objectionToPipe(node.commands);
    if (objection) return objection;
  }
  return undefined;
}

function objectionToCommand(command: Command): string | undefined {
  for (const words of invocations(command)) {
    const [program, ...args] = words;
    if (ELEVATORS.test(program)) return `${program} is refused. Work without extra privileges.`;
    if (program === 'rm' && hasFlag(args, /r/i, '--recursive') && hasFlag(args, /f/, '--force'))
      return 'rm -rf is refused. Use delete_file for the files that must go.';
    if (!runsInput(words)) continue;

    // As in `bash <(curl URL)` and `sh -c "$(curl URL)"`.
    if (invocationsUnder(command).some(downloads)) return PIPED_DOWNLOAD;
    const objection = SHELLS.test(program) && scriptsGivenTo(command, words).map(findCommandViolation).find(Boolean);
    if (objection) return objection;
  }
  return undefined;
}

function objectionToPipe(stages: readonly SyntaxNode[]): string | undefined {
  const download = stages.findIndex((stage) => invocationsUnder(stage).some(downloads));
  const isRun = download >= 0 && stages.slice(download + 1).some((stage) => invocationsUnder(stage).some(runsInput));
  if (isRun) return PIPED_DOWNLOAD;
  const shell = stages.findLastIndex((stage) => invocationsUnder(stage).some(([program]) => SHELLS.test(program)));
  const feeding = stages.slice(0, Math.max(shell, 0)).flatMap(listNodes);
  const scripts = feeding.flatMap((node) => (node.type === 'Command' ? printedBy(node) : []));
  return scripts.map(findCommandViolation).find(Boolean);
}

/** The text that a command passes on, where the command line shows it. */
function printedBy(command: Command): string[] {
  const printed = invocations(command).flatMap(([program, ...args]) =>
    program === 'echo' ? listOperands(args).join(' ') : program === 'printf' ? args : [],
  );
  return [...printed.map((text) => text.replaceAll('\\n', '\n')), ...textRedirectedTo(command)];
}

const downloads = ([program]: Words): boolean => DOWNLOADERS.test(program);

function runsInput([program, ...args]: Words): boolean {
  if (!INTERPRETERS.test(program)) return SHELLS.test(program);
  const operands = listOperands(args, INTERPRETER_OPTION_WITH_VALUE);
  const options = args.slice(0, args.length - operands.length);
  return ['-', '/dev/stdin'].includes(operands[0] ?? '-') && !options.some((option) => ATTACHED_PROGRAM.test(option));
}

/** A long option may be cut short, as in `--rec`. */
function hasFlag(args: string[], letter: RegExp, long: string): boolean {
  const options = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  return options.some((arg) => (arg.startsWith('--') ? long.startsWith(arg) : arg.startsWith('-') && letter.test(arg)));
}

const scriptsGivenTo = (command: Command, [program, ...args]: Words): string[] => [
  ...(program === 'eval' ? [args.join(' ')] : args),
  ...textRedirectedTo(command),
];

const textRedirectedTo = ({ redirects }: Command): string[] =>
  redirects.flatMap((redirect) =>
    redirect.type === 'HereDoc'
      ? redirect.body.text
      : redirect.type === 'HereString'
        ? (redirect.target?.value ?? '')
        : [],
  );

const invocations = (command: Command): Words[] =>
  unwrapCommand(listWords(command)).map(([path, ...args]) => [basename(path), ...args]);

const invocationsUnder = (node: SyntaxNode): Words[] =>
  listNodes(node).flatMap((inner) => (inner.type === 'Command' ? invocations(inner) : []));
