import type { Outcome } from './outcome-aliases.js';
import { promisesCompletion } from './self-report.js';

const OFFER = /(would you like|do you want|want) me to (also|add|commit|push|open)[^?]*\?|anything else\?/gi;
const QUESTION = /\?["'*_)]*\s*$|\b(please (clarify|confirm|specify|tell me)|let me know (which|whether|how))\b/im;
const BLOCKED =
  /(^|\b(i am|i'm|task is|work is) )\W*(blocked|stuck)\b|\bblocked (by|on)\b|\b(cannot|can't|could not|couldn't|unable to|not able to) (proceed|continue|do (this|it|that))\b/im;
const PARTLY =
  /\b(partly|partially|incomplete|unfinished|(mostly|almost|nearly|half) (done|complete|finished)|(not|n't) (yet |fully |been )*(done|finished|completed?|implemented)|remains? to be|remaining work|still (needs?|to do|fail(s|ing)?)|ran out of)\b|(n't|not|unable to|not able to) (finish|complete|implement)\b/i;
const UNCHANGED =
  /\b(no changes? (is |are |was |were )?(needed|required|necessary)|nothing (to|needed) (change|changing|do)|already (done|implemented))\b/i;
const FINISHED =
  /(^|[.!] )[^\w\n]*((all )?(done|finished|complete|completed)\W*?([.!:,—]|$)|(i have |i've |i )?(successfully )?(implemented|completed|finished) |(the |this )?(task|story|work|implementation|feature|[a-z]+-\d+) (is |has been )?(now |fully )?(done|complete|completed|finished|implemented)\b)/im;
const RESERVATION = /\b(but|however|except|unless|failing|failed|fails)\b/i;
/** Only a prompt speaks of the tags, or of how to report. */
const INSTRUCTIONS = /<(outcome|verdict)>|"outcome":/i;

/** What a last message amounts to when it has no tag. In doubt it is never `finished`. */
export function guessOutcome(message: string): Outcome {
  if (INSTRUCTIONS.test(message)) return 'unclear';
  const prose = message.replace(/```[^]*?```|`[^`\n]*`|<promise>.*?<\/promise>/g, '').replaceAll('’', "'");
  if (QUESTION.test(prose.replace(OFFER, ''))) return 'question';
  if (BLOCKED.test(prose)) return 'blocked';
  if (PARTLY.test(prose)) return 'partly';
  if (UNCHANGED.test(prose)) return 'unchanged';
  if (promisesCompletion(message) || (FINISHED.test(prose) && !RESERVATION.test(prose))) return 'finished';
  return prose.trim().endsWith('?') ? 'question' : 'unclear';
}
