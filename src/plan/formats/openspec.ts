import { basename, dirname, join } from 'node:path';
import { decode } from '../../lib/encoding.js';
import type { Plan, PlanFiles } from '../types.js';

/** An OpenSpec change is `changes/NAME/tasks.md`, with `proposal.md` beside it. Undefined for any other checklist. */
export async function readOpenSpecChange(
  path: string,
  context: string,
  files: PlanFiles,
): Promise<Pick<Plan, 'name' | 'context'> | undefined> {
  const folder = dirname(path);
  if (basename(path) !== 'tasks.md' || !/(^|\/)changes(\/archive)?$/.test(dirname(folder))) return undefined;
  const proposal = await files.read(join(folder, 'proposal.md'));
  const parts = [proposal && decode(proposal).text.trim(), context];
  return { name: basename(folder), context: parts.filter(Boolean).join('\n\n') };
}
