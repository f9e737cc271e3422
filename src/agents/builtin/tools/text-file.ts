import { readFileSync, statSync } from 'node:fs';
import { decode, type Decoded } from '../../../lib/encoding.js';
import { locate, type Workspace } from '../guardrails/paths.js';
import { Refusal } from '../guardrails/refusal.js';
import { listFiles } from '../list-files.js';
import { join, relative } from 'node:path';

const LARGEST_FILE = 20_000_000;

/** `path` is how the model named it. */
export function readWorkspaceText(file: string, path: string): Decoded {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new Refusal(`There is no file ${path}.`);
  if (!stats.isFile()) throw new Refusal(`${path} is not a file. For a folder, use list_dir.`);
  if (stats.size > LARGEST_FILE) throw new Refusal(`${path} is too large for a file tool (${stats.size} bytes).`);
  const content = readFileSync(file);
  const hasUtf16Mark = /^(fffe|feff)$/.test(content.toString('hex', 0, 2));
  if (!hasUtf16Mark && content.subarray(0, 8000).includes(0)) throw new Refusal(`${path} is not a text file.`);
  return decode(content);
}

/** For tools that go through many files, and pass over those that are binary, huge or out of bounds. */
export function textIfReadable(workspace: Workspace, path: string): string | undefined {
  try {
    return readWorkspaceText(locate(workspace, path, 'read'), path).text;
  } catch {
    return undefined;
  }
}

/** The files under `path` that git does not ignore, relative to it. A folder that is ignored itself is listed whole. */
export async function filesUnder(workspace: Workspace, path: string): Promise<string[]> {
  const folder = locate(workspace, path, 'read');
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new Refusal(`There is no folder ${path}.`);
  // From the root, whose .gitignore counts even where there is no repository.
  const files = (await listFiles(workspace.root))
    .map((file) => join(workspace.root, file))
    .filter((file) => file.startsWith(join(folder, '/')));
  return files.length ? files.map((file) => relative(folder, file)) : listFiles(folder);
}
