// Programs that run a command which is given among their arguments.
import { basename } from 'node:path';

export type Words = [program: string, ...args: string[]];

/** Each with those of its options whose value is the next word. */
const WRAPPERS = new Map<string, RegExp | undefined>([
  ['env', /^(-[iv]*[uCP]|--(unset|chdir))$/],
  ['xargs', /^(-[0rtpx]*[adEIJLnPRsS]|--(arg-file|delimiter|max-(args|procs|chars)))$/],
  ['timeout', /^(-v?[ks]|--(kill-after|signal))$/],
  ['time', /^(-[apv]*[fo]|--(format|output))$/],
  ['nice', /^(-n|--adjustment)$/],
  ['ionice', /^(-t?[cn]|--class(data)?)$/],
  ['exec', /^-[cl]*a$/],
  ['stdbuf', /^(-[ioe]|--(input|output|error))$/],
  ['watch', /^(-[a-z]*n|--interval)$/],
  ['flock', /^(-[a-z]*[wE]|--(wait|timeout|conflict-exit-code))$/],
  ['dotenv', /^-[ecv]$/],
  ...['npx', 'bunx', 'npm exec', 'pnpm exec', 'yarn exec'].map((name) => [name, /^(-p|--package)$/] as const),
  ...['c8', 'nyc'].map((name) => [name, /^(-[rxno]|--(reporter|exclude|include|lines|branches|functions))$/] as const),
  ['uv run', /^(-p|--(with|python|extra|group|package|project|directory|env-file))$/],
  ...['poetry run', 'pipenv run', 'pdm run', 'hatch run', 'bundle exec'].map((name) => [name, undefined] as const),
  ...['nohup', 'command', 'builtin', 'setsid', 'busybox', 'cross-env'].map((name) => [name, undefined] as const),
]);
const SPLIT_STRING = /^(-[iv]*S|--split-string=?)/;

/** What follows the leading options. */
export function listOperands(args: string[], takesValue?: RegExp): string[] {
  let index = 0;
  while (/^-./.test(args[index] ?? '')) index += takesValue?.test(args[index] ?? '') ? 2 : 1;
  return args.slice(index);
}

/** The command itself, and all that it runs in turn. A command that is given as one string becomes an `eval`. */
export function unwrapCommand([path, ...args]: string[]): Words[] {
  if (path === undefined) return [];
  const program = basename(path);
  const subcommand = `${program} ${args[0]}`;
  const inner = WRAPPERS.has(subcommand) ? commandsGivenTo(subcommand, args.slice(1)) : commandsGivenTo(program, args);
  return [[path, ...args], ...inner.flatMap(unwrapCommand)];
}

function commandsGivenTo(program: string, args: string[]): string[][] {
  if (program === 'find')
    return args.flatMap((arg, at) => (/^-(exec|ok)(dir)?$/.test(arg) ? [args.slice(at + 1)] : []));
  if (!WRAPPERS.has(program)) return [];
  const operands = listOperands(args, WRAPPERS.get(program));
  const options = args.slice(0, args.length - operands.length);
  switch (program) {
    case 'command':
      return options.some((option) => /v/i.test(option)) ? [] : [operands];
    case 'cross-env':
    case 'env': {
      const split = options.find((option) => SPLIT_STRING.test(option));
      if (split) return [['eval', 'env', split.replace(SPLIT_STRING, ''), ...args.slice(args.indexOf(split) + 1)]];
      const start = operands.findIndex((word) => word !== '-' && !word.includes('='));
      return start < 0 ? [] : [operands.slice(start)];
    }
    case 'watch':
      return [['eval', ...operands]];
    case 'flock':
    case 'timeout':
      return [/^(-c|--command)$/.test(operands[1] ?? '') ? ['eval', ...operands.slice(2)] : operands.slice(1)];
    default:
      return [operands];
  }
}
