// Catches a model's careless commands. It is no sandbox: a script can do whatever these commands can.
import { basename } from 'node:path';
import { forEachChild, parse, type Command, type SyntaxNode } from 'unbash';

const ELEVATORS = /^(sudo|doas|su|pkexec)$/;
const DOWNLOADERS = /^(curl|wget|fetch|https?|aria2c)$/;
const SHELLS = /^((ba|z|da|k|a|c|tc|fi)?sh|eval|source|\.)$/;
const INTERPRETERS = /^(python[\d.]*|node|perl|ruby|php)$/;
/** These run a command that is given among their arguments. */
const WRAPPERS = /^(env|xargs|nohup|time|timeout|nice|ionice|command|builtin|exec|setsid|stdbuf|busybox|watch|flock)$/;

const PIPED_DOWNLOAD = 'Running a download as a script is refused. Use the package manager.';

type Words = [program: string, ...args: string[]];

/** Why `script` may not run, if it may not. */
export function objectionTo(script: string): string | undefined {
  for (const node of nodesUnder(parse(script))) {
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
    const objection = SHELLS.test(program) && scriptsGivenTo(command, words).map(objectionTo).find(Boolean);
    if (objection) return objection;
  }
  return undefined;
}

function objectionToPipe(stages: readonly SyntaxNode[]): string | undefined {
  const download = stages.findIndex((stage) => invocationsUnder(stage).some(downloads));
  const isRun = download >= 0 && stages.slice(download + 1).some((stage) => invocationsUnder(stage).some(runsInput));
  return isRun ? PIPED_DOWNLOAD : undefined;
}

const downloads = ([program]: Words): boolean => DOWNLOADERS.test(program);

const runsInput = ([program, ...args]: Words): boolean =>
  SHELLS.test(program) || (INTERPRETERS.test(program) && (args[0] ?? '-') === '-');

/** A long option may be cut short, as in `--rec`. */
function hasFlag(args: string[], letter: RegExp, long: string): boolean {
  const options = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  return options.some((arg) => (arg.startsWith('--') ? long.startsWith(arg) : arg.startsWith('-') && letter.test(arg)));
}

function scriptsGivenTo(command: Command, [program, ...args]: Words): string[] {
  const redirected = command.redirects.flatMap((redirect) =>
    redirect.type === 'HereDoc'
      ? redirect.body.text
      : redirect.type === 'HereString'
        ? (redirect.target?.value ?? '')
        : [],
  );
  return [...(program === 'eval' ? [args.join(' ')] : args), ...redirected];
}

/** What a command may run. A wrapper's options are not known, so each of its arguments may be the program. */
function invocations({ name, args }: Command): Words[] {
  if (!name) return [];
  const words = [name.value, ...args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text))];
  const program = basename(name.value);
  const startsCommand = (index: number): boolean =>
    program === 'find'
      ? /^-(exec|ok)(dir)?$/.test(words[index - 1] ?? '')
      : WRAPPERS.test(program) && words[index] !== '.';
  return words.flatMap((word, index): Words[] =>
    index === 0 || startsCommand(index) ? [[basename(word), ...words.slice(index + 1)]] : [],
  );
}

const invocationsUnder = (node: SyntaxNode): Words[] =>
  nodesUnder(node).flatMap((inner) => (inner.type === 'Command' ? invocations(inner) : []));

function nodesUnder(root: SyntaxNode): SyntaxNode[] {
  const nodes = [root];
  for (const node of nodes) forEachChild(node, (child) => nodes.push(child));
  return nodes;
}
