// Reads what a red check printed, so that a failure which was there before can be told from a new one.
// Whatever is in doubt makes the report incomplete, since a new failure could hide there.
import { stripVTControlCharacters } from 'node:util';
import { parseCommands } from '../../../lib/shell/syntax.js';
import { cargo, goTest } from './compiled.js';
import { jest, mocha, vitest } from './javascript.js';
import { biome, eslint, located, looselyLocated, prettier, tsc } from './linters.js';
import { nodeTest } from './node-test.js';
import { pytest, unittest } from './python.js';
import { hasSkippedPackages, splitStreams, type Stream } from './streams.js';
import { findAll } from './text.js';
import type { Failure, FailureReport, FailureReader, FailureReading } from './types.js';

export type { Failure, FailureReport };

const TEST_RUNNERS = [nodeTest, jest, vitest, mocha, pytest, unittest, goTest, cargo];
const READERS = [...TEST_RUNNERS, tsc, eslint, biome, prettier, located];

const WAS_CUT = /^\[… output left out …\]$/m;
const WAS_KILLED = /^(FATAL ERROR: |Segmentation fault|Killed$|Aborted\b)|^\S*sh: .*not found$/m;
// A test runner prints these for a test and carries on. From any other tool they are its last words.
const HAS_CRASHED = /^(Traceback \(most recent call last\)|Node\.js v\d|Oops! Something went wrong|panic: )/m;
const JUDGES_NOTHING = /^(echo|printf|true|rm|rimraf|cd|fi|done)\b/;

// These run other packages' scripts, so any tool's output may be theirs. Only the first kind says whose it is.
const LABELS_OUTPUT =
  /\b(turbo|concurrently) |\bp?npm (.* )?(-r|-F|-w|-ws|--filter|(--)?recursive|--workspaces?)\b|\byarn workspaces run /;
const MIXES_OUTPUT = /\b(nx|lerna) |\byarn workspace(s foreach)? |\bbun (.* )?(-F|--filter|--workspaces)\b/;
/** In their output, one package's failures can hide that another has failed in words that we cannot read. */
const MIXES_PACKAGES =
  /\bnx (run-many|affected)\b|\blerna (run|exec) |\byarn workspaces foreach |\bbun (.* )?(-F|--filter|--workspaces)\b/;

/** `label` names the package or job that wrote it, where there are several. */
type ToolReading = FailureReading & { reader: FailureReader; label?: string };

/** Package managers print each script before they run it. */
const findEchoedScript = (text: string): string[] =>
  parseCommands(/^\s*(?:[>$]|npm notice run) (.*)/.exec(text)?.[1] ?? '').map((words) => words.join(' '));

/** In `a && b`, a failure of `a` says nothing of `b`. The last step has run only if the failures are its own. */
function hasReachedLastStep(commands: string[], readings: ToolReading[]): boolean {
  const steps = commands.filter((command) => !JUDGES_NOTHING.test(command));
  const red = readings.filter(({ failures, foundNoTests }) => failures.length || foundNoTests);
  if (steps.length < 2 || !red.length) return true;
  return red.some(({ reader, label }) => {
    const fits = (step: string): boolean =>
      reader.command.test(step) || (label !== undefined && LABELS_OUTPUT.test(step));
    return steps.findIndex(fits) === steps.length - 1 && !steps.slice(0, -1).some((step) => MIXES_OUTPUT.test(step));
  });
}

function readStream(
  { label, text, hasFailed }: Stream,
  steps: string[],
): { readings: ToolReading[]; isComplete: boolean; hasEnded: boolean } {
  const script = findEchoedScript(text);
  const readWith = (readers: FailureReader[]): ToolReading[] =>
    readers.flatMap((reader) => {
      const reading = reader.read(text, [...steps, ...script]);
      if (!reading) return [];
      const failures = reading.failures.map((each) => (label ? { ...each, id: `[${label}] ${each.id}` } : each));
      return { ...reading, failures, reader };
    });
  const known = readWith(READERS);
  const readings = known.length ? known : readWith([looselyLocated]);
  const hasRunTests = readings.some(({ reader }) => TEST_RUNNERS.includes(reader));
  const isExplained = readings.some(({ failures, foundNoTests }) => failures.length || foundNoTests);
  return {
    readings: readings.map((reading) => ({ ...reading, label })),
    isComplete:
      readings.every(({ isComplete }) => isComplete) &&
      (isExplained || !hasFailed) &&
      (hasRunTests || !(HAS_CRASHED.test(text) || WAS_KILLED.test(text))),
    hasEnded: hasReachedLastStep(script, readings),
  };
}

/** Package managers announce each script, so one that was due and is not announced never began. */
function hasSkippedScript(text: string): boolean {
  const begun = findAll(text, /^> (?:\S+@\S* )?(\S+)(?: \S+)?\n> /gm).map(([, name]) => name);
  const due = findAll(text, /^> .*&& *p?npm (?:run )?([\w:-]+)$/gm).map(([, name]) => name);
  return /^pre(?!ttier|pare|view|-)/.test(begun.at(-1) ?? '') || due.some((name) => !begun.includes(name));
}

/**
 * `root` is the absolute path of the lane in which the check ran. `steps` are the check's own (`Check.steps`): without
 * them, only the scripts that the output quotes can show that a later step never ran.
 */
export function readFailures(output: string, root: string, steps: string[] = []): FailureReport {
  const lane = root.replace(/\/$/, '');
  const text = stripVTControlCharacters(output)
    .replaceAll('\r\n', '\n')
    .replaceAll(`file://${lane}/`, '')
    .replaceAll(`${lane}/`, '')
    .replaceAll(lane, '.');
  const streams = splitStreams(text).map((stream) => readStream(stream, steps));
  const readings = streams.flatMap((stream) => stream.readings);
  const failures = readings.flatMap((reading) => reading.failures);
  const counts = readings.flatMap(({ passed }) => passed ?? []);
  const skipsPackages = hasSkippedPackages(text);
  const isWholeSoFar = streams.every(({ isComplete }) => isComplete) && !skipsPackages && !WAS_CUT.test(text);
  const hasRunEveryStep =
    streams.every(({ hasEnded }) => hasEnded) && hasReachedLastStep(steps, readings) && !hasSkippedScript(text);
  const isWhole = isWholeSoFar && hasRunEveryStep;
  const foundNoTests = isWhole && !failures.length && readings.some((reading) => reading.foundNoTests);
  return {
    failures,
    ...(counts.length > 0 && { passed: counts.reduce((sum, count) => sum + count) }),
    foundNoTests,
    isComplete: foundNoTests || (isWhole && failures.length > 0 && !steps.some((step) => MIXES_PACKAGES.test(step))),
    ...(isWholeSoFar && !hasRunEveryStep && failures.length > 0 && { stopsEarly: true }),
    ...(skipsPackages && { skipsPackages }),
  };
}
