import { basename, join, resolve } from 'node:path';
import { isPlainObject } from '../../lib/is-object.js';
import { digest } from '../../lib/text.js';
import type { Draft, ParsedPlan } from '../assemble.js';
import { limitBytes, limitTasks } from '../limits.js';
import { emptyFolderError, planError, Source } from '../source.js';
import type { Ticks } from '../ticks.js';
import type { PlanFiles } from '../types.js';
import { frontMatterWithDependencies } from './dependency-field.js';
import type { Layout } from './document.js';
import { readFields } from './fields.js';
import { inNameOrder, isSpecName, SPEC_ENDING } from './file-names.js';
import { findFrontMatter } from './front-matter.js';
import { parseBlocks, type Block } from './markdown.js';
import { parseYamlTable } from './yaml.js';

const PROMPT = 'program.md';
const RECORD = 'ralph-done.txt';
const CRITERIA_HEADING = /acceptance|criteria|requirements|done when|definition of done|verification/i;

interface Spec {
  draft: Draft;
  source: Source;
  layout?: Layout;
}

export async function readSpecs(folder: string, names: string[], files: PlanFiles): Promise<ParsedPlan> {
  const specNames = names.filter(isSpecName);
  limitTasks(folder, specNames.length);
  const recordPath = join(folder, RECORD);
  const record = new Source(recordPath, (await files.read(recordPath)) ?? Buffer.alloc(0));
  record.refuseConflicts();
  const recorded = record.text
    .split(/\s*[\r\n]\s*/)
    .map((line) => line.trim())
    .filter(Boolean);
  const finished = new Set(recorded);

  const specs: Spec[] = [];
  const lines: string[] = [];
  let bytes = 0;
  for (const name of inNameOrder(specNames, idOf)) {
    const content = await files.read(join(folder, name));
    if (!content) throw planError(join(folder, name), undefined, 'this spec is not a file. Remove or rename it.');
    limitBytes(folder, (bytes += content.length));
    const spec = new Source(join(folder, name), content);
    const line = recordLine(name, spec);
    lines.push(line);
    specs.push(readSpec(idOf(name), spec, finished.has(line)));
  }
  if (!specs.length) throw emptyFolderError(folder);

  const ticksOf = (content: Buffer, recorded: string[]): Ticks => ({
    records: new Map([[recordPath, content]]),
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
    drafts: specs.map(({ draft }) => draft),
    ticks: ticksOf(record.content, recorded),
    writeDependencies: (needs) => frontMatterWithDependencies(specs, needs, 'dependsOn'),
  };
}

const idOf = (name: string): string => name.replace(SPEC_ENDING, '').normalize();

/** A checkout that changes line endings opens no spec again. */
const recordLine = (name: string, { text }: Source): string =>
  `${name.normalize().replace(/[\s%]/g, encodeURIComponent)} ${digest(text.replace(/\r\n?/g, '\n').trimEnd(), 16)}`;

function readSpec(id: string, spec: Source, done: boolean): Spec {
  const frontMatter = findFrontMatter(spec);
  const blocks = parseBlocks(spec, frontMatter?.after);
  const { data, layout } = frontMatter ? parseYamlTable(spec, spec.spaced.slice(0, frontMatter.end)) : {};
  const fields = isPlainObject(data)
    ? readFields(data, (problem) => spec.error(0, `front matter: ${problem}.`))
    : undefined;
  const draft = {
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
  return { draft, source: spec, layout };
}

function criteriaOf(blocks: Block[]): string[] {
  let heading = '';
  return blocks.flatMap(({ kind, text }) => {
    if (kind === 'heading') heading = text;
    return kind === 'item' && CRITERIA_HEADING.test(heading) ? [text.replace(/^\[[ xX]\]\s*/, '')] : [];
  });
}
