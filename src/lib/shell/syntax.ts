import { forEachChild, parse, type Command, type SyntaxNode } from 'unbash';
import { unwrapCommand } from './wrappers.js';

/** A node and all that it holds, in the order of the text. */
export function listNodes(root: SyntaxNode): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  const pending = [root];
  for (let node; (node = pending.pop());) {
    nodes.push(node);
    const children: SyntaxNode[] = [];
    forEachChild(node, (child) => children.push(child));
    pending.push(...children.reverse());
  }
  return nodes;
}

export const listWords = ({ name, args }: Command): string[] =>
  name ? [name.value, ...args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text))] : [];

/** The simple commands in shell text, each as its words from the program on, without `env`, `npx` and the like. */
export const parseCommands = (text: string): string[][] =>
  listNodes(parse(text)).flatMap((node) => (node.type === 'Command' ? unwrapCommand(listWords(node)).slice(-1) : []));
