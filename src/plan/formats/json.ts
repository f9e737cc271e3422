import { findNodeAtLocation, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import type { ParsedPlan } from '../assemble.js';
import type { Source } from '../source.js';
import type { PlanFiles, ReadingRules } from '../types.js';
import type { Document, Layout } from './document.js';
import { readStructured } from './structured.js';
import { readTaskMaster } from './task-master.js';

export async function readJson(source: Source, files: PlanFiles, reading: ReadingRules): Promise<ParsedPlan> {
  const document = parseJsonDocument(source);
  const taskMaster = reading.version > 1 ? await readTaskMaster(source, document, files, reading.tag) : undefined;
  return taskMaster ?? readStructured(source, document);
}

export function parseJsonDocument(source: Source): Document {
  const root = parse(source);
  return {
    format: 'json',
    data: root && dataOf(root, source.text),
    layoutAt: (path) => layoutOf(root && findNodeAtLocation(root, path)),
  };
}

function parse(source: Source): Node | undefined {
  const errors: ParseError[] = [];
  let root: Node | undefined;
  try {
    root = parseTree(source.text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch {
    // Mistakes come back in `errors`; the parser throws only when it runs out of stack.
    throw source.error(undefined, 'its values are nested too deeply to read. Flatten them.');
  }
  const [first] = errors;
  if (!first) return root;
  const cause = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  const found = source.text
    .slice(first.offset, first.offset + Math.min(first.length, 30))
    .replaceAll('\u00a0', '<no-break space>');
  throw source.error(
    first.offset,
    `not valid JSON: ${cause} at ${found ? `\`${found}\`` : 'the end'}. Correct it there.`,
  );
}

const pairsOf = (object: Node): [Node, Node][] =>
  (object.children ?? []).map(({ children }) => children as [Node, Node]);

function dataOf(node: Node, text: string): unknown {
  if (node.type === 'array') return node.children?.map((child) => dataOf(child, text));
  if (node.type === 'object')
    return Object.fromEntries(pairsOf(node).map(([name, value]) => [name.value, dataOf(value, text)]));
  return node.type === 'string' || node.type === 'null'
    ? node.value
    : text.slice(node.offset, node.offset + node.length);
}

function layoutOf(node: Node | undefined): Layout | undefined {
  return (
    node && {
      start: node.offset,
      braces: true,
      slots: (node.type === 'object' ? pairsOf(node) : []).map(([name, value]) => ({
        name: name.value as string,
        nameStart: name.offset,
        kind: value.children ? 'other' : 'scalar',
        start: value.offset,
        end: value.offset + value.length,
      })),
    }
  );
}
