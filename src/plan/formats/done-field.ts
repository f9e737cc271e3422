// How a JSON or YAML task says that it is done, and the smallest edit that makes it say so.
import type { PlainObject } from '../../lib/is-object.js';
import type { Source } from '../source.js';
import type { Edit } from '../ticks.js';
import { addField } from './add-field.js';
import type { Layout, Slot } from './document.js';
import { matchFieldNames, parseBoolean, saysDone, saysOnlyDone, YES_FOR } from './field-aliases.js';

interface MarkerField extends Slot {
  value: string;
}

/** The fields of a task that say whether it is done. */
export interface Marker {
  layout: Layout;
  /** Its true-or-false fields, the deciding one first. */
  flags: MarkerField[];
  status?: MarkerField;
  /** A flag that holds nothing, or neither true nor false. */
  unclear?: MarkerField;
}

/** Only what the task itself spells out counts: a value that YAML tasks share would tick them all at once. */
export function findMarker(task: PlainObject, names: ReturnType<typeof matchFieldNames>, layout: Layout): Marker {
  const marks = (spellings: string[] = []): MarkerField[] =>
    spellings.flatMap((name) => {
      const slot = layout.slots.findLast((slot) => slot.name === name);
      const value = task[name];
      return slot ? [{ ...slot, value: slot.kind === 'scalar' && typeof value === 'string' ? value.trim() : '' }] : [];
    });
  const isFlag = (mark: MarkerField): boolean => parseBoolean(mark.value) !== undefined;
  const [flags, statuses] = [marks(names.flag), marks(names.status)];
  if (![...flags, ...statuses].some((mark) => mark.value)) flags.push(...marks(names.lastFlag));
  return {
    layout,
    flags: [...flags, ...statuses].filter(isFlag),
    status: statuses.find((mark) => !isFlag(mark) && mark.kind !== 'other'),
    unclear: flags.find((mark) => !isFlag(mark)),
  };
}

export const isDone = ({ flags: [flag], status }: Marker): boolean =>
  flag ? parseBoolean(flag.value) === true : saysDone(status?.value ?? '');

/** Ticks in the spelling that the plan's own tasks use. */
export function createTickEditor(source: Source, markers: Marker[], quote: string): (marker: Marker) => Edit[] {
  const doneWord = markers.map(({ status }) => status?.value ?? '').find(saysOnlyDone);
  const model = markers.find(({ flags, status }) => flags.length || status);
  const flagName = model ? model.flags[0]?.name : 'passes';

  function replace({ start, end, value }: MarkerField, word: string, blankQuote: string): Edit {
    const old = source.text.slice(start, end);
    const own = /^["']/.exec(old)?.[0] ?? (value ? '' : blankQuote);
    const gap = source.text[start - 1] === ':' && !old ? ' ' : '';
    return { start, end, text: gap + own + word + own };
  }

  return ({ layout, flags, status, unclear }) => {
    const edits = flags.flatMap((flag) => {
      const yes = YES_FOR.get(flag.value.toLowerCase());
      return yes ? [replace(flag, casedLike(flag.value, yes), '')] : [];
    });
    if (status && !saysDone(status.value))
      edits.push(replace(status, doneWord ?? casedLike(status.value, 'done'), quote));
    if (edits.length) return edits;
    if (unclear) return [replace(unclear, 'true', '')];
    const statusName = model?.status?.name;
    const [name, value] =
      flagName || !statusName || layout.slots.some((slot) => slot.name === statusName)
        ? [flagName ?? 'passes', 'true']
        : [statusName, quote + (doneWord ?? 'done') + quote];
    return [addField(source, layout, `${quote}${name}${quote}: ${value}`)];
  };
}

function casedLike(model: string, word: string): string {
  if (!/^[A-Z]/.test(model)) return word;
  return model === model.toUpperCase() ? word.toUpperCase() : word.charAt(0).toUpperCase() + word.slice(1);
}
