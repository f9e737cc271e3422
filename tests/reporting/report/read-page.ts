import { reportOf } from '../../../src/client.js';
import type { Recording } from '../recording.js';

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"' };

/** What a reader sees of some HTML, with every fold open. */
export const toText = (html: string): string =>
  html
    .replace(/<style>[^]*?<\/style>|<\/?(ins|del)>/g, '')
    .replace(/<[^>]*>/g, ' ')
    .replace(/&#(x?\w+);/g, (_, code: string) => String.fromCharCode(Number(`0${code}`)))
    .replace(/&(\w+);/g, (entity, name: string) => ENTITIES[name] ?? entity)
    .replace(/\s+/g, ' ');

export const readPage = async ({ run }: Recording): Promise<string> => toText(await reportOf(run, 'html'));

/** The HTML of one task, from its row on. */
export async function readTask({ run }: Recording, key: string): Promise<string> {
  const [tasks = ''] = (await reportOf(run, 'html')).split('<h2>Time and cost');
  return tasks.split('<summary class="row">').find((entry) => entry.includes(`id="task-${key}"`)) ?? '';
}
