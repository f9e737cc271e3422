import { parse } from 'unbash';
import { parseCommands } from '../../lib/shell/syntax.js';

interface Step {
  text: string;
  /** What joins it to the next. */
  operator?: string;
}

const EXCUSES = / *\|\| *(true|:|exit 0) *$| --passWithNoTests\b/gm;
const CANNOT_FAIL = /^(true|:|exit 0|echo [^|>]*)$/;
const STRICTER_OPTIONS = /^( (--max-warnings[ =]0|--strict|--coverage|--noEmit|--check|-race|(-- )?-D warnings))+$/;
const PATHS = /^( [^\s-]\S*)+$/;
// Run before a check, these change what it sees or keep it from running.
const INTERFERES =
  /^(exit|return|exec|eval|cd|export|unset|set|trap|alias|source|\.|rm|rimraf|mv|cp|ln|sed|perl|tee|git)$/;

function listSteps(script: string): Step[] {
  return parse(script).commands.flatMap(({ command, background }) => {
    const parts = command.type === 'AndOr' ? command.commands : [command];
    return parts.map(({ pos, end }, index) => ({
      text: script.slice(pos, end).replace(/\s+/g, ' '),
      operator: (command.type === 'AndOr' && command.operators[index]) || (background ? '&' : ';'),
    }));
  });
}

/** The same command, perhaps with a stricter option or with more paths than it had. */
function covers(now: Step, old: Step): boolean {
  if (!now.text.startsWith(old.text)) return false;
  const more = now.text.slice(old.text.length);
  const endsWithPath = / [^\s-]*[./]\S*$/.test(old.text);
  return !more || STRICTER_OPTIONS.test(more) || (endsWithPath && PATHS.test(more) && !/[|>]/.test(more));
}

function interferes({ text }: Step): boolean {
  const commands = parseCommands(text);
  const writesFiles = />(?!&| *\/dev\/null)| --(fix|write)\b/.test(text);
  return (
    !commands.length || writesFiles || /^\w+\(\)/.test(text) || commands.some(([name = '']) => INTERFERES.test(name))
  );
}

/** Whether shell text fails wherever the `old` text failed. */
export function isAsStrict(old: string, now: string): boolean {
  if (old === now) return true;
  const excuses = (text: string): number => text.match(EXCUSES)?.length ?? 0;
  const olds = listSteps(excuses(now) ? old : old.replace(EXCUSES, '')).filter(({ text }) => !CANNOT_FAIL.test(text));
  const news = listSteps(now);
  const stopsAtFailure = /^set -[a-z]*e/m.test(now);
  if (!olds.length) return true;
  let found = 0;
  for (const [index, step] of news.entries()) {
    const wanted = olds[found];
    const isOld = wanted !== undefined && covers(step, wanted);
    const passesFailureOn =
      index === news.length - 1 ? step.operator === ';' : step.operator === (stopsAtFailure ? ';' : '&&');
    if (isOld) found++;
    else if (wanted && interferes(step)) return false;
    // A step that comes before all the old ones cannot hide their failure, unless it stands in for them.
    const isHarmless = !isOld && wanted && step.operator !== '||' && news[index - 1]?.operator !== '&&';
    const isJoinedAsBefore = isOld && found < olds.length && step.operator === wanted.operator;
    if (!passesFailureOn && !isJoinedAsBefore && !isHarmless) return false;
  }
  return found === olds.length;
}
