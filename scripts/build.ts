// Bundling makes a command start in a fraction of the time that loading each module would take.
import { chmod, rm, writeFile } from 'node:fs/promises';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';

await rm('dist', { recursive: true, force: true });
const commands = build({
  entryPoints: ['src/cli/main.ts', 'src/client.ts', 'src/agents/supervisor-main.ts', 'src/agents/acp/main.ts'],
  outdir: 'dist',
  outbase: 'src',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: ['@temporalio/*', 'fs-native-extensions'],
  // Bundled CommonJS expects these two.
  define: { __filename: 'import.meta.filename' },
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});

// The bundle must match the SDK that runs it, which is why package.json pins Temporal exactly.
const workflows = bundleWorkflowCode({
  workflowsPath: `${process.cwd()}/src/workflows/index.ts`,
  logger: new DefaultLogger('ERROR'),
});

const [{ code }] = await Promise.all([workflows, commands]);
await chmod('dist/cli/main.js', 0o755);
await writeFile('dist/workflows.js', code);
