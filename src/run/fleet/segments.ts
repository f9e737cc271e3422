// A fleet's journal is a row of segments. The last may be open, as a log in Temporal. Those before it are commits on
// the remote, so the journal outlasts Temporal's limits and its retention.
import * as z from 'zod';
import type { Git } from '../../workspace/git/git.js';
import { createSecret } from './messages.js';
import { sharedEntrySchema, type SharedEntry } from './shared-entry.js';

const FILE = 'segment.json';

const segmentSchema = z.object({
  entries: z
    .array(z.unknown())
    .transform((all) => all.flatMap((entry) => sharedEntrySchema.safeParse(entry).data ?? [])),
  /** Encrypts the open segment that follows. A run that has ended has none. */
  secret: z.string().optional(),
});
export type Segment = z.output<typeof segmentSchema>;

/** Oldest first. */
export async function readSegments(git: Git, head: string): Promise<Segment[]> {
  const segments = [];
  for (const commit of (await git.run(['rev-list', '--reverse', head])).split('\n'))
    segments.push(segmentSchema.parse(JSON.parse(await git.run(['cat-file', 'blob', `${commit}:${FILE}`]))));
  return segments;
}

/** Gives the commit. */
export async function writeSegment(
  git: Git,
  entries: SharedEntry[],
  { parent, isLast }: { parent?: string; isLast: boolean },
): Promise<string> {
  const segment: Segment = { entries, secret: isLast ? undefined : createSecret() };
  const blob = await git.run(['hash-object', '-w', '--stdin'], JSON.stringify(segment));
  const tree = await git.run(['mktree'], `100644 blob ${blob}\t${FILE}\n`);
  return git.run(['commit-tree', ...(parent ? ['-p', parent] : []), tree], 'A segment of the journal\n');
}

export const hasEnded = (entries: SharedEntry[]): boolean =>
  entries.flatMap(({ events }) => events).findLast(({ type }) => type === 'run-started' || type === 'run-ended')
    ?.type === 'run-ended';
