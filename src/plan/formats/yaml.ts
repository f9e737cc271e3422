import {
  COLLECTION_STYLE,
  constructFromEvents,
  EVENT_ID,
  FAILSAFE_SCHEMA,
  getScalarValue,
  mergeTag,
  nullCoreTag,
  parseEvents,
  SCALAR_STYLE,
  YAMLException,
  type Event,
  type ScalarEvent,
} from 'js-yaml';
import type { ParsedPlan } from '../assemble.js';
import type { Source } from '../source.js';
import type { Layout, Slot } from './document.js';
import { readStructured } from './structured.js';

/** The children of a table are its names and values in turn. */
interface Node {
  event: Event;
  children: Node[];
}

const schema = FAILSAFE_SCHEMA.withTags(nullCoreTag, mergeTag);

export function readYaml(source: Source): ParsedPlan {
  const text = source.spaced;
  const { data, events } = parseYaml(source, text);
  const root = treeOf(events).children[0]?.children[0];
  const childOf = (node: Node | undefined, step: string | number): Node | undefined => {
    if (typeof step === 'number') return node?.children[step];
    return node && pairsOf(node).find(([name]) => getScalarValue(text, name) === step)?.[1];
  };
  return readStructured(source, {
    format: 'yaml',
    data,
    layoutAt: (path) => {
      const node = path.reduce(childOf, root);
      return node && layoutOf(node, text);
    },
  });
}

/** The table that `text` holds, which is the start of `source`, and where its fields stand. */
export function parseYamlTable(source: Source, text: string): { data: unknown; layout?: Layout } {
  const { data, events } = parseYaml(source, text);
  const root = treeOf(events).children[0]?.children[0];
  return { data, layout: root && layoutOf(root, text) };
}

function parseYaml(source: Source, text: string): { data: unknown; events: Event[] } {
  try {
    const events = parseEvents(text, {});
    const [data, ...more] = constructFromEvents(events, { source: text, schema });
    if (more.some(Boolean)) throw source.error(undefined, 'it holds several YAML documents. Join them into one.');
    return { data, events };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw source.error(error.mark?.position, `not valid YAML: ${error.reason}. Correct it there.`);
  }
}

function treeOf(events: Event[]): Pick<Node, 'children'> {
  const root = { children: [] };
  const open: Pick<Node, 'children'>[] = [root];
  for (const event of events) {
    if (event.type === EVENT_ID.POP) open.pop();
    else {
      const node = { event, children: [] };
      open.at(-1)?.children.push(node);
      if (event.type !== EVENT_ID.SCALAR && event.type !== EVENT_ID.ALIAS) open.push(node);
    }
  }
  return root;
}

function pairsOf({ event, children }: Node): [ScalarEvent, Node][] {
  const pairs: [ScalarEvent, Node][] = [];
  for (let index = 0; event.type === EVENT_ID.MAPPING && index < children.length; index += 2) {
    const [name, value] = [children[index]?.event, children[index + 1]];
    if (name?.type === EVENT_ID.SCALAR && value) pairs.push([name, value]);
  }
  return pairs;
}

function layoutOf(node: Node, text: string): Layout | undefined {
  const { event } = node;
  if (event.type !== EVENT_ID.MAPPING) {
    const { start } = rangeOf(event);
    return start < 0 ? undefined : { start, braces: false, slots: [] };
  }
  const slots = pairsOf(node).map(([nameEvent, value]): Slot => {
    const name = rangeOf(nameEvent);
    const range = rangeOf(value.event);
    if (range.kind === 'scalar' && range.start < 0) range.start = range.end = text.indexOf(':', name.end) + 1;
    return { name: getScalarValue(text, nameEvent), nameStart: name.start, ...range };
  });
  return { start: event.start, braces: event.style === COLLECTION_STYLE.FLOW, slots };
}

/** Takes in the quotes of a scalar and the star of an alias, which the parser leaves out. */
function rangeOf(event: Event): Pick<Slot, 'kind' | 'start' | 'end'> {
  if (event.type === EVENT_ID.ALIAS) return { kind: 'alias', start: event.anchorStart - 1, end: event.anchorEnd };
  if (event.type !== EVENT_ID.SCALAR || event.style >= SCALAR_STYLE.LITERAL_BLOCK)
    return { kind: 'other', start: -1, end: -1 };
  const quote = event.style === SCALAR_STYLE.PLAIN ? 0 : 1;
  return { kind: 'scalar', start: event.valueStart - quote, end: event.valueEnd + quote };
}
