import { join } from 'node:path';
import { diskFiles } from '../../plan/load.js';
import type { PlanFiles } from '../../plan/types.js';
import { cargoChecks, goChecks } from './compiled.js';
import { makeChecks } from './make.js';
import { nodeChecks } from './node.js';
import { pythonChecks } from './python.js';
import { describeScript, trace } from './trace.js';
import type { Check, ProposedCheck } from './types.js';
import { foldersUpFrom } from '../path-rules.js';
import { FileTree } from '../file-tree.js';

export type { Check };

async function define(tree: FileTree, folder: string, proposal: ProposedCheck): Promise<Check> {
  const steps = (await trace(tree, proposal.command, folder)).filter((step) => step.name);
  const definition = steps.map((step) => `${describeScript(step)}: ${step.body}`).join('\n') || proposal.command;
  return { ...proposal, folder, definition };
}

export async function discoverChecks(tree: FileTree, start: string): Promise<Check[]> {
  for (const folder of foldersUpFrom(start)) {
    const names = await tree.names(folder);
    const finders = [nodeChecks, pythonChecks, cargoChecks, goChecks];
    const found = (await Promise.all(finders.map((finder) => finder(tree, folder, names)))).flat();
    found.push(...(await makeChecks(tree, folder, names, found)));
    if (found.length) return Promise.all(found.map((proposal) => define(tree, folder, proposal)));
  }
  return [];
}

/** The checks that the project's own files describe, in the nearest folder at or above `folder` that has any. */
export const findChecks = (files: PlanFiles, folder: string): Promise<Check[]> =>
  discoverChecks(new FileTree(files), folder);

/** A checkout as it is now, uncommitted edits included. */
export const filesOnDisk = (root: string): PlanFiles => ({
  read: (path) => diskFiles.read(join(root, path)),
  list: (path) => diskFiles.list(join(root, path)),
});
