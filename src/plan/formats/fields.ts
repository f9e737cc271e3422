import * as z from 'zod/mini';
import { isPlainObject, type PlainObject } from '../../lib/is-object.js';
import {
  MANUAL_WORD,
  matchFieldNames,
  PRIORITY_WORDS,
  SET_ASIDE_STATUS,
  parseBoolean,
  readValues,
} from './field-aliases.js';

const text = (error: string): z.ZodMiniString<string> => z.string(error);

const schema = z.object({
  id: z.optional(text('its id must be text or a number')),
  title: z.optional(z.string()),
  priority: z.optional(z.number('its priority must be a number, P0 to P3, or high, medium or low')),
  dependsOn: z.array(text('its dependencies must be a list of task ids')),
  stage: z.optional(z.number('its parallel_group must be a number')),
  optional: z.boolean(),
  ambiguous: z.boolean('"ambiguous" must be true or false'),
  manual: z.boolean(),
  model: z.optional(z.string()),
  closes: z.array(z.string()),
  criteria: z.array(z.string()),
  commands: z.array(z.string()),
});

export type Fields = z.output<typeof schema>;

/** One task's fields, whatever their spelling. Every scalar in `task` is text or null. */
export function readFields(
  task: PlainObject,
  refusal: (problem: string) => Error,
  names = matchFieldNames(task),
): Fields {
  const all = (field: keyof typeof names): unknown[] => readValues(task, names[field]);
  const [[id], [stage], [ambiguous = 'false']] = [all('id'), all('stage'), all('ambiguous')];
  const fields = schema.safeParse({
    id: typeof id === 'string' ? id.trim() : id,
    title: all('title').find(isText),
    priority: rankOf(all('priority')[0]),
    dependsOn: all('dependsOn')
      .flat()
      .filter((name) => name !== null)
      .map(referenceOf),
    stage: stage && Number(stage),
    optional: isOptional(task, names),
    ambiguous: parseBoolean(ambiguous),
    manual: all('manual').some(parseBoolean) || all('doer').some((doer) => isText(doer) && MANUAL_WORD.test(doer)),
    model: all('model').find(isText)?.trim(),
    closes: all('closes').flat().filter(isText).flatMap(issueNamedBy),
    criteria:
      all('criteria')
        .map(toLines)
        .find((lines) => lines.length) ?? [],
    commands: all('commands').flatMap(toLines),
  });
  if (fields.success) return fields.data;
  throw refusal(fields.error.issues[0]?.message ?? 'it cannot be read');
}

export const isOptional = (task: PlainObject, names: ReturnType<typeof matchFieldNames>): boolean =>
  readValues(task, names.optional).some(parseBoolean) ||
  readValues(task, names.status).some((status) => isText(status) && SET_ASIDE_STATUS.test(status));

export const isText = (value: unknown): value is string => typeof value === 'string' && value.trim() !== '';

/** A word that is no known priority ranks with the tasks that have none. */
function rankOf(priority: unknown): unknown {
  if (!isText(priority)) return priority;
  const number = /^(?:p|priority)?\s*(-?\d+(?:\.\d+)?)/i.exec(priority.trim())?.[1];
  if (number) return Number(number);
  const rank = PRIORITY_WORDS.findIndex((word) => word.test(priority.trim()));
  return rank < 0 ? undefined : rank;
}

/** `closes` may also hold prose, which must not reach a commit message as if it were an issue. */
function issueNamedBy(name: string): string[] {
  const [, repository = '', number] = /^(?:([\w.-]+\/[\w.-]+)?#)?(\d+)$/.exec(name.trim()) ?? [];
  return number ? [`${repository}#${number}`] : [];
}

function referenceOf(dependency: unknown): unknown {
  const name = isPlainObject(dependency) ? readValues(dependency, matchFieldNames(dependency).id)[0] : dependency;
  return typeof name === 'string' ? name.trim() : name;
}

/** A text, or the texts in a list or table. An item that is a table, such as `{text, completed}`, gives its prose. */
export function toLines(value: unknown): string[] {
  const items: unknown[] = typeof value === 'object' && value ? Object.values(value) : [value];
  const isProse = (item: unknown): item is string => isText(item) && parseBoolean(item) === undefined;
  return items
    .map((item) => (typeof item === 'object' && item ? Object.values(item).filter(isProse).join(': ') : item))
    .filter(isProse);
}
