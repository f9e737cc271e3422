// A Beads export: one issue to a line, as `bd export` writes it, or a list, as `bd list --json` does.
import * as z from 'zod';
import { UsageError } from '../../../lib/errors.js';
import { oneLine } from '../../../lib/text.js';
import { isPlainObject } from '../../../lib/is-object.js';
import { linkSubtasks } from '../../../plan/graph.js';
import { diskFiles } from '../../../plan/load.js';
import { planError, Source } from '../../../plan/source.js';
import { removeBlocked, type Import, type ImportedTask } from './imported.js';

const text = z
  .string()
  .nullish()
  .transform((value) => value?.trim() || undefined);
const beadSchema = z.object({
  id: z.string().min(1),
  title: z.string().trim().min(1),
  description: text,
  design: text,
  notes: text,
  acceptance_criteria: text,
  status: text,
  issue_type: text,
  created_at: text,
  defer_until: text,
  priority: z.number().nullish(),
  labels: z.array(z.string()).nullish(),
  dependencies: z.array(z.object({ depends_on_id: z.string(), type: text })).nullish(),
  ephemeral: z.boolean().nullish(),
  pinned: z.boolean().nullish(),
  is_template: z.boolean().nullish(),
});
type Bead = z.output<typeof beadSchema>;

const OVER = ['closed', 'tombstone'];
const BLOCKING = ['blocks', 'conditional-blocks', 'waits-for'];
/** Beads keeps these among its issues, though they are no work. */
const NO_WORK = ['message', 'gate', 'event', 'agent', 'role', 'rig', 'convoy', 'merge-request', 'slot'];

export async function readBeads(path: string, inPlan: ReadonlyMap<string, boolean>): Promise<Import> {
  const content = await diskFiles.read(path);
  if (!content)
    throw new UsageError(`${path} is not a file. Name \`github\`, or a Beads export such as .beads/issues.jsonl.`);
  // A merge can leave an issue twice, and the later line is the one that Beads keeps.
  const beads = new Map(parseBeads(new Source(path, content)).map((bead) => [bead.id, bead]));
  const open = [...beads.values()].filter(({ status = '' }) => !OVER.includes(status));
  const isOpen = new Set(open.map(({ id }) => id));
  const needs = linkSubtasks(
    open.map((bead) => ({
      id: bead.id,
      parent: parentOf(bead),
      dependsOn: linksOf(bead, BLOCKING).filter((id) => isOpen.has(id)),
    })),
  );

  const parents = new Set([...beads.values()].map(parentOf));
  const groups = new Set(
    open.filter(({ id, issue_type }) => issue_type === 'epic' && parents.has(id)).map(({ id }) => id),
  );
  const tasks = new Map(
    open
      .filter((bead) => isWork(bead) && !groups.has(bead.id))
      .sort((a, b) => (Date.parse(a.created_at ?? '') || 0) - (Date.parse(b.created_at ?? '') || 0))
      .map((bead) => {
        const needed = new Set(needs.get(bead.id));
        for (const id of needed) if (groups.has(id)) needs.get(id)?.forEach((member) => needed.add(member));
        const dependsOn = [...needed].filter((id) => !groups.has(id));
        return [bead.id, toTask(bead, dependsOn, beads.get(parentOf(bead) ?? ''))];
      }),
  );
  const blocked = removeBlocked(tasks, (id) => inPlan.has(id));
  return {
    name: open[0]?.id.replace(/-[^-]*$/, '') || 'beads',
    tasks: [...tasks.values()],
    closed: [...beads.keys()].filter((id) => !isOpen.has(id)),
    leftOut: [
      ...[...groups].map((id) => `${id}: it is an epic, whose issues are the tasks`),
      ...open
        .filter((bead) => !isWork(bead))
        .map(({ id }) => `${id}: it is a note, a template or a record, and no work`),
      ...[...blocked].map(([id, blocker]) => `${id}: it waits for ${blocker}, which is not taken`),
    ],
  };
}

function parseBeads(source: Source): Bead[] {
  source.refuseConflicts();
  const isList = /^\s*\[/.test(source.text);
  return (isList ? [source.text] : source.text.split(/\r\n?|\n/)).flatMap((json, index) => {
    const refusal = (problem: string): Error =>
      planError(source.path, index + 1, `${problem}. Write the file again with \`bd export\`.`);
    let records: unknown[];
    try {
      records = json.trim() ? [JSON.parse(json.trim()) as unknown].flat() : [];
    } catch {
      throw refusal('this is not a line of JSON');
    }
    return records
      .filter((record) => !isPlainObject(record) || ((record._type ?? 'issue') === 'issue' && !record._schema))
      .map((record) => {
        const { data, error } = beadSchema.safeParse(record);
        if (data) return data;
        throw refusal(
          `this is no Beads issue, as its "${error.issues[0]?.path.join('.') || 'id'}" is missing or wrong`,
        );
      });
  });
}

const linksOf = ({ dependencies }: Bead, types: string[]): string[] =>
  (dependencies ?? []).filter(({ type = 'blocks' }) => types.includes(type)).map((link) => link.depends_on_id);

const parentOf = (bead: Bead): string | undefined => linksOf(bead, ['parent-child'])[0];

const isWork = ({ ephemeral, pinned, is_template, status, issue_type = '' }: Bead): boolean =>
  !ephemeral && !pinned && !is_template && status !== 'pinned' && !NO_WORK.includes(issue_type);

function toTask(bead: Bead, dependsOn: string[], parent?: Bead): ImportedTask {
  const { id, title, description, design, notes, status, priority, acceptance_criteria = '' } = bead;
  const isSetAside =
    status === 'deferred' ||
    (status === 'blocked' && !dependsOn.length) ||
    Date.parse(bead.defer_until ?? '') > Date.now();
  return {
    ...{ id, title, description, design, notes },
    partOf: parent && oneLine(`${parent.title}. ${parent.description ?? ''}`, 600),
    acceptanceCriteria: acceptance_criteria
      .split(/[\r\n]/)
      .map((line) => line.replace(/^\s*[-*] +(\[.\] +)?/, '').trim())
      .filter(Boolean),
    priority: priority ?? undefined,
    dependsOn,
    optional: isSetAside || undefined,
    manual: bead.labels?.includes('human') || undefined,
  };
}
