import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import * as z from 'zod';
import { listFolderAndParents } from '../../../workspace/path-rules.js';
import { findWorkspaceChecks } from '../checks.js';
import { Refusal } from '../guardrails/refusal.js';
import { findProject } from '../list-files.js';
import type { SessionCheck } from '../types.js';
import { defineTool, type Commands, type ToolContext } from './tool.js';

/** Builds that are no checks, because the project's tests compile it anyway. */
const BUILDS = { 'Cargo.toml': 'cargo build', 'go.mod': 'go build ./...', Makefile: 'make' };

export const checksToRun = (checks: SessionCheck[], { workspace, checkTimeoutMs }: ToolContext): Commands => ({
  commands: checks.map(({ command, folder }) => ({ command, cwd: join(workspace.root, folder) })),
  timeoutMs: checkTimeoutMs,
});

export const runCommand = defineTool({
  name: 'run_command',
  description: 'Run a shell command in the working folder.',
  phase: 'act',
  input: z.object({ command: z.string().min(1), timeout_seconds: z.coerce.number().min(1).max(600).default(120) }),
  plan: ({ command, timeout_seconds }, { workspace }) => ({
    commands: [{ command, cwd: workspace.cwd }],
    timeoutMs: timeout_seconds * 1000,
    isFromModel: true,
  }),
});

export const runTest = defineTool({
  name: 'run_test',
  description: "Run the project's tests.",
  phase: 'verify',
  input: z.object({}),
  async plan(_, context) {
    const tests = (await findWorkspaceChecks(context.workspace)).filter(({ kind }) => kind === 'test');
    return runFirstFound('test', [tests, await context.checks()], context);
  },
});

export const runBuild = defineTool({
  name: 'run_build',
  description: 'Build the project, or check its types.',
  phase: 'verify',
  input: z.object({}),
  async plan(_, context) {
    const { root, cwd } = await findProject(context.workspace);
    const found = await findWorkspaceChecks(context.workspace);
    const byManifest = listFolderAndParents(relative(root, cwd)).flatMap((folder) =>
      Object.entries(BUILDS).flatMap(([file, command]) =>
        existsSync(join(root, folder, file))
          ? { command, folder: relative(context.workspace.root, join(root, folder)) }
          : [],
      ),
    );
    const ofKind = (wanted: string): SessionCheck[] => found.filter(({ kind }) => kind === wanted);
    return runFirstFound('build', [ofKind('build'), ofKind('types'), byManifest.slice(0, 1)], context);
  },
});

function runFirstFound(kind: string, candidates: SessionCheck[][], context: ToolContext): Commands {
  const checks = candidates.find(({ length }) => length);
  if (!checks) throw new Refusal(`The project has no ${kind} command. If you know one, use run_command.`);
  return checksToRun(checks, context);
}
