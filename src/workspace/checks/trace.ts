import { basename, isAbsolute } from 'node:path';
import picomatch from 'picomatch';
import { parseCommands } from '../../lib/shell/syntax.js';
import { parseJson, readScripts } from '../manifests.js';
import { listFolderAndParents, isDependencyPath, joinPath } from '../path-rules.js';
import type { FileTree } from '../file-tree.js';
import { MAKEFILES, parseMakefile } from './makefile.js';
import { findScript, splitOption } from './shell.js';

/** One thing that a command runs: a package script, a make target or, with no `name`, a whole file. */
export interface TracedScript {
  file: string;
  name?: string;
  body: string;
}

export const describeScript = ({ file, name }: Omit<TracedScript, 'body'>): string =>
  name ? `"${name}" in ${file}` : file;

export const isShellScript = ({ file, body }: TracedScript): boolean =>
  /\.(ba)?sh$/.test(file) || /^#!.*sh\b/.test(body);

const isInRepository = (path: string): boolean => !isAbsolute(path) && !/^\.\.(\/|$)/.test(path);

class Tracer {
  readonly scriptsMet = new Map<string, TracedScript>();
  /** The commands that lead to none of the project's own scripts. */
  readonly steps: string[] = [];
  readonly folders = new Set<string>();

  constructor(private readonly tree: FileTree) {}

  async shell(text: string, start: string): Promise<void> {
    let folder = start;
    for (const words of parseCommands(text)) {
      // A folder that the shell computes is nearly always the project's own.
      if (words[0] === 'cd') folder = /[$`]/.test(words[1] ?? '$') ? folder : joinPath(folder, words[1] ?? '');
      else {
        const count = this.steps.length;
        if (isInRepository(folder)) await this.command(words, folder);
        // `concurrently` runs each of its commands to the end, whichever of them fails.
        if (words[0] === 'concurrently') this.steps.length = count;
        if (this.steps.length === count) this.steps.push(words.join(' '));
      }
    }
  }

  private async command(words: string[], folder: string): Promise<void> {
    this.folders.add(folder);
    const [program = '', ...args] = words;
    const name = basename(program);
    if (/^(npm|pnpm|yarn|bun)$/.test(name) || (name === 'node' && args[0] === '--run')) {
      const { value = '', operands } = splitOption(args, '--prefix', '--cwd', '--dir', '-C');
      const script = operands.find((word) => !/^run(-script)?$/.test(word)) ?? '';
      await this.scripts([script === 't' ? 'test' : script], joinPath(folder, value));
    } else if (/^(run-[sp]|npm-run-all2?|concurrently)$/.test(name)) {
      const { operands } = splitOption(args);
      await this.scripts(
        operands.map((word) => word.replace(/^(npm|pnpm|yarn|bun):/, '')),
        folder,
      );
      if (name === 'concurrently') for (const operand of operands) await this.shell(operand, folder);
    } else if (/^g?make$/.test(name)) {
      const { value = '', operands } = splitOption(args, '-C', '--directory');
      await this.targets(operands, joinPath(folder, value));
    } else if (name.endsWith('sh') && /^-[a-z]*c$/.test(args[0] ?? '')) return this.shell(args[1] ?? '', folder);
    else if (name === 'eval') return this.shell(args.join(' '), folder);
    const script = findScript(words);
    if (script && !isAbsolute(script)) await this.file(joinPath(folder, script), folder);
  }

  /** False for a step that was met before. */
  private add(step: TracedScript): boolean {
    const isNew = !this.scriptsMet.has(describeScript(step));
    if (isNew) this.scriptsMet.set(describeScript(step), step);
    return isNew;
  }

  private async scripts(patterns: string[], start: string): Promise<void> {
    if (!isInRepository(start)) return;
    const depth = (await this.tree.namesUpFrom(start)).findIndex((names) => names.includes('package.json'));
    const folder = listFolderAndParents(start)[depth];
    if (folder === undefined) return;
    const file = joinPath(folder, 'package.json');
    const scripts = readScripts(parseJson(await this.tree.text(file)));
    const isCalled = picomatch(patterns.filter(Boolean));
    for (const name of [...scripts.keys()].filter((key) => isCalled(key))) {
      const parts = [`pre${name}`, name, `post${name}`].flatMap((key) => scripts.get(key) ?? []);
      if (!this.add({ file, name, body: parts.join('\n') })) continue;
      for (const part of parts) await this.shell(part, folder);
    }
  }

  private async targets(wanted: string[], folder: string): Promise<void> {
    const names = isInRepository(folder) ? await this.tree.names(folder) : [];
    const makefile = MAKEFILES.find((name) => names.includes(name));
    if (!makefile) return;
    const file = joinPath(folder, makefile);
    const rules = parseMakefile((await this.tree.text(file)) ?? '');
    const first = [...rules.keys()].filter((name) => !name.startsWith('.')).slice(0, 1);
    const follow = async (name: string): Promise<void> => {
      const rule = rules.get(name);
      if (!rule) return;
      // Source files come and go among the prerequisites without changing what is checked.
      const targets = rule.prerequisites.filter((prerequisite) => rules.has(prerequisite));
      if (!this.add({ file, name, body: [...targets, ...rule.recipe].join('\n') })) return;
      for (const target of targets) await follow(target);
      for (const line of rule.recipe) await this.shell(line.replace(/^[@+-]+/, ''), folder);
    };
    for (const name of wanted.length ? wanted : first) await follow(name);
  }

  private async file(file: string, folder: string): Promise<void> {
    const body = isInRepository(file) && !isDependencyPath(file) ? await this.tree.text(file) : undefined;
    if (body === undefined || !this.add({ file, body })) return;
    if (isShellScript({ file, body })) await this.shell(body, folder);
  }
}

/** Everything of the project's own that a command runs, directly or not. */
export async function trace(tree: FileTree, command: string, folder: string): Promise<TracedScript[]> {
  const tracer = new Tracer(tree);
  await tracer.shell(command, folder);
  return [...tracer.scriptsMet.values()];
}

/** The folders of the repository in which a command, or anything that it calls, runs. */
export async function listFolders(tree: FileTree, command: string, folder: string): Promise<string[]> {
  const tracer = new Tracer(tree);
  await tracer.shell(command, folder);
  return [...tracer.folders];
}

/** The commands that a command comes down to, in the order in which they run. */
export async function listSteps(tree: FileTree, command: string, folder: string): Promise<string[]> {
  const tracer = new Tracer(tree);
  await tracer.shell(command, folder);
  return tracer.steps;
}
