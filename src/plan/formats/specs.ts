import { basename, join, resolve } from 'node:path';
import { digest } from '../../lib/text.js';
import type { Draft, Reading } from '../assemble.js';
import { limitBytes, limitTasks } from '../limits.js';
import { planError, Source } from '../source.js';
import type { Ticks } from '../ticks.js';
import type { PlanFiles } from '../types.js';
import { isPlainObject } from '../../lib/is-object.js';
import { readFields } from './fields.js';
import { parseBlocks, findFrontMatter, type Block } from './markdown.js';
import { parseYaml } from './yaml.js';

const SPEC_ENDING = /\.spec\.md$/i;
const PROMPT = 'program.md';
const RECORD = 'ralph-done.txt';
const CRITERIA_HEADING = /acceptance|criteria|requirements|done when|definition of done|verification/i;

export async function readSpecs(folder: string, names: string[], files: PlanFiles): Promise<Reading> {
  // Hidden files are editors' locks and macOS's `._` companions.
  const specNames = names.filter((name) => SPEC_ENDING.test(name) && !name.startsWith('.'));
  limitTasks(folder, specNames.length);
  const recordPath = join(folder, RECORD);
  const record = new Source(recordPath, (await files.read(recordPath)) ?? Buffer.alloc(0));
  record.refuseConflicts();
  const recorded = record.text
    .split(/\s*[\r\n]\s*/)
    .map((line) => line.trim())
    .filter(Boolean);
  const finished = new Set(recorded);

  const drafts: Draft[] = [];
  const lines: string[] = [];
  let bytes = 0;
  for (const name of inNameOrder(specNames)) {
    const content = await files.read(join(folder, name));
    if (!content) throw planError(join(folder, name), undefined, 'this spec is not a file. Remove or rename it.');
    limitBytes(folder, (bytes += content.length));
    const spec = new Source(join(folder, name), content);
    const line = recordLine(name, spec);
    lines.push(line);
    drafts.push(draftOf(idOf(name), spec, finished.has(line)));
  }
  if (!drafts.length)
    throw planError(folder, undefined, 'this folder holds no *.spec.md file. Add one, or name a plan file.');

  const ticksOf = (content: Buffer, recorded: string[]): Ticks => ({
    content,
    add(index) {
      const line = lines[index] as string;
      const name = line.slice(0, line.lastIndexOf(' ') + 1);
      const next = [...recorded.filter((other) => !other.startsWith(name)), line].sort();
      return { ticks: ticksOf(record.encode(next.join(record.eol) + record.eol), next), addedLines: 0 };
    },
  });
  const prompt = names.includes(PROMPT) ? join(folder, PROMPT) : undefined;
  return {
    format: 'specs',
    name: basename(resolve(folder)),
    context: '',
    prompt,
    drafts,
    recordPath,
    ticks: ticksOf(record.content, recorded),
  };
}

const idOf = (name: string): string => name.replace(SPEC_ENDING, '').normalize();

/** As a file manager shows them: `2-b` comes before `10-a`. */
function inNameOrder(names: string[]): string[] {
  const { compare } = new Intl.Collator('en', { numeric: true });
  return names
    .map((name) => ({ name, id: idOf(name) }))
    .sort((a, b) => compare(a.id, b.id))
    .map(({ name }) => name);
}

/** A checkout that changes line endings opens no spec again. */
const recordLine = (name: string, { text }: Source): string =>
  `${name.normalize().replace(/[\s%]/g, encodeURIComponent)} ${digest(text.replace(/\r\n?/g, '\n').trimEnd(), 16)}`;

function draftOf(id: string, spec: Source, done: boolean): Draft {
  const frontMatter = findFrontMatter(spec);
  const blocks = parseBlocks(spec, frontMatter?.after);
  const data = frontMatter && parseYaml(spec, frontMatter.end).data;
  const fields = isPlainObject(data)
    ? readFields(data, (problem) => spec.error(0, `front matter: ${problem}.`))
    : undefined;
  return {
    ...fields,
    id,
    title: fields?.title ?? (blocks.find((block) => block.kind === 'heading')?.text || id),
    text: spec.text.slice(frontMatter?.after).trim(),
    criteria: [...(fields?.criteria ?? []), ...criteriaOf(blocks)],
    file: spec.path,
    line: 1,
    done,
    wording: spec.text,
  };
}

function criteriaOf(blocks: Block[]): string[] {
  let heading = '';
  return blocks.flatMap(({ kind, text }) => {
    if (kind === 'heading') heading = text;
    return kind === 'item' && CRITERIA_HEADING.test(heading) ? [text.replace(/^\[[ xX]\]\s*/, '')] : [];
  });
}
