import { join } from 'node:path';
import { diskFiles } from '../plan/load.js';
import type { PlanFiles } from '../plan/types.js';
import { cargoChecks, goChecks } from './checks/compiled.js';
import { makeChecks } from './checks/make.js';
import { nodeChecks } from './checks/node.js';
import { pythonChecks } from './checks/python.js';
import { labelOf, trace } from './checks/trace.js';
import type { Check, Proposal } from './checks/types.js';
import { foldersUpFrom } from './paths.js';
import { Tree } from './tree.js';

export type { Check };

async function define(tree: Tree, folder: string, proposal: Proposal): Promise<Check> {
  const steps = (await trace(tree, proposal.command, folder)).filter((step) => step.name);
  const definition = steps.map((step) => `${labelOf(step)}: ${step.body}`).join('\n') || proposal.command;
  return { ...proposal, folder, definition };
}

export async function checksIn(tree: Tree, start: string): Promise<Check[]> {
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
export const findChecks = (files: PlanFiles, folder: string): Promise<Check[]> => checksIn(new Tree(files), folder);

/** A checkout as it is now, uncommitted edits included. */
export const filesOnDisk = (root: string): PlanFiles => ({
  read: (path) => diskFiles.read(join(root, path)),
  list: (path) => diskFiles.list(join(root, path)),
});
