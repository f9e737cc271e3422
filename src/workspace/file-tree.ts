import type { PlanFiles } from '../plan/types.js';
import { decode } from '../lib/encoding.js';
import { listFolderAndParents } from './path-rules.js';

export const decodeText = (content: Buffer | undefined): string | undefined =>
  content && decode(content).text.replaceAll('\r\n', '\n');

/** A project's files as text, each read at most once. */
export class FileTree {
  private readonly texts = new Map<string, Promise<string | undefined>>();
  private readonly listings = new Map<string, Promise<string[] | undefined>>();

  constructor(private readonly files: PlanFiles) {}

  text(path: string): Promise<string | undefined> {
    if (!this.texts.has(path)) this.texts.set(path, this.files.read(path).then(decodeText));
    return Promise.resolve(this.texts.get(path));
  }

  async names(folder: string): Promise<string[]> {
    if (!this.listings.has(folder)) this.listings.set(folder, this.files.list(folder));
    return (await this.listings.get(folder)) ?? [];
  }

  /** The names in a folder and in each above it, nearest first. */
  async namesUpFrom(folder: string): Promise<string[][]> {
    return Promise.all(listFolderAndParents(folder).map((each) => this.names(each)));
  }
}
