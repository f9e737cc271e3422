import { resolve } from 'node:path';
import { UsageError } from '../../../lib/errors.js';
import { oneLine } from '../../../lib/text.js';
import { GitHub } from '../../../workspace/github.js';
import { readBeads } from './beads.js';
import { readIssues, type IssueFilter } from './github.js';
import type { Tracker } from './imported.js';

/** `source` is `github`, or the path of a Beads export. */
export function chooseTracker(
  cwd: string,
  source: string,
  given: Omit<IssueFilter, 'numbers'> & { numbers: string[] },
): Tracker {
  const isFiltered = given.labels.length > 0 || given.milestone !== undefined;
  if (source !== 'github') {
    if (isFiltered || given.numbers.length)
      throw new UsageError('--label, --milestone and numbers are for `plan import github`. Leave them out.');
    return (inPlan) => readBeads(resolve(cwd, source), inPlan);
  }
  if (isFiltered && given.numbers.length) throw new UsageError('Give either numbers, or --label and --milestone.');
  if (given.labels.some((label) => !label.trim()))
    throw new UsageError('--label is empty. Give it the name of a label.');
  const numbers = given.numbers
    .flatMap((each) => each.split(','))
    .filter(Boolean)
    .map(issueNumber);
  const labels = given.labels.flatMap((label) => label.split(',')).map((label) => label.trim());
  return async (inPlan) =>
    readIssues(await GitHub.open(cwd, '`plan import github`'), { ...given, labels, numbers }, inPlan);
}

function issueNumber(text: string): number {
  if (/^#?[1-9]\d*$/.test(text)) return Number(text.replace('#', ''));
  throw new UsageError(`"${oneLine(text, 80)}" is not the number of an issue. Write it as 12.`);
}
