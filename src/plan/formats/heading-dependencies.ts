// The line `Depends on: Task 1, Task 2` under a heading that is a task.
import type { Draft } from '../assemble.js';
import type { Source } from '../source.js';
import type { Edit } from '../ticks.js';
import { lineUnder, type HeadingTask } from './heading-tasks.js';

const DEPENDS_ON = /^[*_]*(?:depends on|dependencies|blocked by)[*_]*:[*_]*[ \t]*(\S.*)/gim;

/**
 * Where some tasks have such a line, one that has none, or has prose in it, still waits for all before it.
 * So a line can only let its own task start sooner.
 */
export function withDeclaredOrder(tasks: HeadingTask[]): Draft[] {
  const declared = tasks.map((task, index) => declaredBy(task, tasks.slice(0, index)));
  const ids = tasks.map(({ draft }) => draft.id);
  if (!declared.some(Boolean) || new Set(ids).size < ids.length) return tasks.map(({ draft }) => draft);
  const unawaited = new Set<string>();
  return tasks.map(({ draft }, index) => {
    const dependsOn = declared[index] ?? [...unawaited];
    // An optional task may never run, so it cannot stand in for those that it waits for.
    if (!draft.optional) {
      dependsOn.forEach((id) => unawaited.delete(id));
      unawaited.add(draft.id);
    }
    return { ...draft, dependsOn, stage: 0, isOrderImplied: !declared[index] };
  });
}

function declaredBy({ blocks }: HeadingTask, earlier: HeadingTask[]): string[] | undefined {
  const prose = blocks.filter(({ kind }) => kind === 'paragraph' || kind === 'item');
  const [line] = prose.flatMap(({ text }) => Array.from(text.matchAll(DEPENDS_ON), (match) => match[1] as string));
  if (!line) return undefined;
  if (/^(none|nothing)\.?\s*$/i.test(line)) return [];
  const names = line
    .trim()
    .replace(/\.$/, '')
    .split(/\s*(?:, *and\b|,|\band\b)\s*/);
  const ids = names.map((name) => name.replace(/^(?:tasks?|iteration|(?:user )?story) #?/i, ''));
  return ids.every((id) => earlier.some(({ draft }) => draft.id === id)) ? ids : undefined;
}

export function dependenciesLine(source: Source, tasks: HeadingTask[], index: number, needed: number[]): Edit {
  const labels = needed.map((place) => tasks[place]?.label).join(', ');
  return lineUnder(source, (tasks[index] as HeadingTask).heading, `Depends on: ${labels || 'none'}`);
}
