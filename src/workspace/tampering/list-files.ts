import type { FileTree } from '../file-tree.js';
import { isDependencyPath, joinPath } from '../path-rules.js';

const MOST_FOLDERS = 3000;

/** The project's files that have an extension, shallowest first. Hidden folders are left out. */
export async function listProjectFiles(tree: FileTree): Promise<string[]> {
  const files: string[] = [];
  const folders = [''];
  for (const folder of folders)
    for (const name of await tree.names(folder)) {
      if (name.includes('.')) files.push(joinPath(folder, name));
      else if (folders.length < MOST_FOLDERS && !isDependencyPath(name)) folders.push(joinPath(folder, name));
    }
  return files;
}
