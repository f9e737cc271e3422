// Takes apart the output of a tool that runs scripts in many packages.
import { findAll, splitSections } from './text.js';

export interface Stream {
  /** The package or job that wrote it, where there are several. */
  label?: string;
  text: string;
  /** The tool that ran it says that it failed. */
  hasFailed: boolean;
}

// Each runner announces the prefixes that it uses, so an ordinary line is never mistaken for a prefixed one.
const ANNOUNCEMENTS: [RegExp, (match: string[]) => { prefix: string; label?: string }][] = [
  // pnpm
  [/^(\S+) (\S+)\$ /gm, ([, label, script]) => ({ prefix: `${label} ${script}:`, label })],
  // Turborepo
  [/^(([^\s:]+):\S+:) cache (?:miss|hit|bypass)/gm, ([, prefix = '', label]) => ({ prefix, label })],
  // concurrently
  [/^(\[([^\]]+)\]) .* exited with code \w+$/gm, ([, prefix = '', label]) => ({ prefix, label })],
];

const SCRIPT_BANNER = /^(?:>|npm notice run) \S+@\S* \S+(?: \S+)?$|^> \S+$(?=\n> )/gm;
const FAILED = /^(Failed$|npm (error|ERR!) Lifecycle script)| exited with code (?!0$)\w+$/m;

/** npm runs workspaces one after another, and names the one that failed after its output. */
function splitAtBanners(text: string): Stream[] {
  const sections = splitSections(text, SCRIPT_BANNER);
  return [text.slice(0, sections[0]?.match.index), ...sections.map(({ body }) => body)].map((part) => ({
    label: /^npm (?:error|ERR!) +(?:in )?workspace:? (@?[^@\s]+)/m.exec(part)?.[1],
    text: part,
    hasFailed: FAILED.test(part),
  }));
}

export function splitStreams(text: string): Stream[] {
  const announced = ANNOUNCEMENTS.flatMap(([pattern, describe]) => findAll(text, pattern).map(describe));
  if (!announced.length) return splitAtBanners(text);
  const jobs = [...new Map(announced.map((job) => [job.prefix, { ...job, lines: [] as string[] }])).values()];
  const rest: string[] = [];
  for (const line of text.split('\n')) {
    // pnpm's announcement is also its echo of the script.
    const unified = line.replace(/^(\S+ \S+)\$ /, '$1: $ ');
    const job = jobs.find(({ prefix }) => unified.startsWith(prefix));
    if (job) job.lines.push(unified.slice(job.prefix.length + 1));
    else rest.push(line);
  }
  // Turborepo names the tasks that failed only at the end, as `package#task`.
  const failed = /^Failed: +(.*)/m
    .exec(text)?.[1]
    ?.split(', ')
    .map((task) => `${task.replace('#', ':')}:`);
  return [
    ...splitAtBanners(rest.join('\n')),
    ...jobs.flatMap(({ prefix, label, lines }) =>
      splitStreams(lines.join('\n')).map((stream, index, { length }) => ({
        ...stream,
        label,
        hasFailed: stream.hasFailed || (index === length - 1 && failed?.includes(prefix) === true),
      })),
    ),
  ];
}

const GAVE_UP = [
  /ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL/,
  // Yarn 1, and later versions with --topological.
  /^error Command failed\.\nExit code: /m,
  /can't satisfy the dependency graph/,
  // Nx and Lerna.
  /Tasks not run because|^lerna ERR! .* exited \d+ in /m,
  // concurrently and npm-run-all.
  /^--> Sending SIG|^ERROR: ".*" exited with/m,
];

/** Whether pnpm, Turborepo or the like gave up on some packages after one had failed. */
export function hasSkippedPackages(text: string): boolean {
  const turboTasks = /^ *Tasks: +(\d+) successful, (\d+) total$[^]*^Failed: +(.*)/m.exec(text);
  if (turboTasks) {
    const [, successful, total, failed = ''] = turboTasks;
    const hasContinued = text.includes('but continuing');
    return !hasContinued || Number(successful) + failed.split(',').length < Number(total);
  }
  return GAVE_UP.some((pattern) => pattern.test(text));
}
