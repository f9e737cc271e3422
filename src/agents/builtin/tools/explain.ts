import { basename, extname, join } from 'node:path';
import * as z from 'zod';
import { drawTreeWithin } from '../draw-tree.js';
import { filesUnder, textIfReadable } from './text-file.js';
import { defineTool } from './tool.js';

const PROJECT_TYPES: Record<string, string> = {
  'package.json': 'Node.js',
  'tsconfig.json': 'TypeScript',
  'Cargo.toml': 'Rust',
  'go.mod': 'Go',
  'pyproject.toml': 'Python',
  'setup.py': 'Python',
  'requirements.txt': 'Python',
  'pom.xml': 'Java (Maven)',
  'build.gradle': 'JVM (Gradle)',
  'build.gradle.kts': 'JVM (Gradle)',
  Gemfile: 'Ruby',
  'composer.json': 'PHP',
  'mix.exs': 'Elixir',
  'CMakeLists.txt': 'C or C++ (CMake)',
  Makefile: 'make',
};
const ENTRY_POINT = /^(src\/|cmd\/[^/]+\/)?(index|main|app|cli|server|lib|__main__)\.\w+$/;

export const explainCode = defineTool({
  name: 'explain_code',
  description: 'Describe the project or one of its folders: its type, languages, entry points, checks and structure.',
  phase: 'observe',
  input: z.object({ path: z.string().default('.') }),
  async plan({ path }, { workspace, checks }) {
    const files = await filesUnder(workspace, path);
    const types = files.flatMap((file) => {
      const type = Object.hasOwn(PROJECT_TYPES, basename(file)) && PROJECT_TYPES[basename(file)];
      return type ? `${type} (${file})` : [];
    });
    const readme = files.find((file) => /^readme\b/i.test(file));
    const facts = {
      Type: types,
      Files: countByExtension(files),
      'Entry points': files.filter((file) => ENTRY_POINT.test(file)),
      Checks: (await checks()).map(({ command }) => command),
    };
    const lines = Object.entries(facts).map(
      ([name, values]) => `${name}: ${values.slice(0, 12).join(', ') || 'none found'}`,
    );
    const opening = readme && textIfReadable(workspace, join(path, readme))?.slice(0, 1000);
    return {
      output: [...lines, '', drawTreeWithin(files, 100), ...(opening ? ['', `${readme} begins:`, opening] : [])].join(
        '\n',
      ),
    };
  },
});

function countByExtension(files: string[]): string[] {
  const counts = new Map<string, number>();
  for (const file of files) counts.set(extname(file), (counts.get(extname(file)) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a).map(([extension, count]) => `${count} ${extension || 'other'}`);
}
