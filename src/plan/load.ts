import { readdirSync, readFileSync, statSync } from 'node:fs';
import { extname } from 'node:path';
import { hasCode, messageOf } from '../lib/errors.js';
import { assemble, type ParsedPlan } from './assemble.js';
import { isBacklogName, isSpecName } from './formats/file-names.js';
import { readOpenSpecChange } from './formats/openspec.js';
import { limitBytes } from './limits.js';
import { planError, Source } from './source.js';
import type { Plan, PlanFiles, ReadingRules } from './types.js';

export const diskFiles: PlanFiles = {
  read: async (path) =>
    ifThere(path, () => {
      const stats = statSync(path);
      limitBytes(path, stats.size);
      return stats.isFile() ? readFileSync(path) : undefined;
    }),
  list: async (path) => ifThere(path, () => readdirSync(path)),
};

function ifThere<T>(path: string, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    if (!hasCode(error, 'EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG')) throw error;
    throw planError(path, undefined, `cannot be read (${messageOf(error)}). Check its path and permissions.`);
  }
}

/** Throws a UsageError that names the file, the line, the cause and how to mend it. */
export async function loadPlan(path: string, files = diskFiles, reading: ReadingRules = { version: 2 }): Promise<Plan> {
  const content = await files.read(path);
  if (content) limitBytes(path, content.length);
  const parsed = content ? readFile(new Source(path, content), files, reading) : readFolder(path, files, reading);
  return assemble(path, await parsed, reading);
}

async function readFolder(path: string, files: PlanFiles, reading: ReadingRules): Promise<ParsedPlan> {
  const names = await files.list(path);
  if (!names) throw planError(path, undefined, 'no such file or folder. Check the path of the plan.');
  if (names.some(isBacklogName) && !names.some(isSpecName))
    return (await import('./formats/backlog.js')).readBacklog(path, names, files, reading);
  return (await import('./formats/specs.js')).readSpecs(path, names, files);
}

async function readFile(source: Source, files: PlanFiles, reading: ReadingRules): Promise<ParsedPlan> {
  if (!source.text.trim()) throw source.error(undefined, 'the file is empty. Write the tasks into it.');
  const format = detectFormat(source.path, source.text);
  if (format === 'markdown') {
    const checklist = (await import('./formats/checklist.js')).readChecklist(source, reading);
    return reading.version > 1
      ? { ...checklist, ...(await readOpenSpecChange(source.path, checklist.context, files)) }
      : checklist;
  }
  source.refuseConflicts();
  if (/^\s*```/.test(source.text))
    throw source.error(source.text.indexOf('`'), 'the plan is wrapped in a code fence. Remove both ``` lines.');
  if (format === 'yaml') return (await import('./formats/yaml.js')).readYaml(source);
  return (await import('./formats/json.js')).readJson(source, files, reading);
}

/** By its ending, or else, as for `prd.json.example`, by how the text begins. */
export function detectFormat(path: string, text = ''): 'json' | 'yaml' | 'markdown' {
  const ending = extname(path).toLowerCase();
  if (/^\.ya?ml$/.test(ending)) return 'yaml';
  return ending.startsWith('.json') || (ending !== '.md' && /^\s*(\[\s*)?\{/.test(text)) ? 'json' : 'markdown';
}
