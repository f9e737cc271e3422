import { relative } from 'node:path';
import type { Command } from 'commander';
import { findRepositoryRoot } from '../../lib/repository-root.js';
import { oneLine } from '../../lib/text.js';

export function registerInit(program: Command): void {
  program
    .command('init')
    .description("write .ralph.toml with the project's checks")
    .option('--skills', 'also install the prd and ralph skills for Claude Code and Amp')
    .action(async ({ skills }: { skills?: boolean }) => {
      const { installSkills, writeSettings } = await import('../../client/authoring/init.js');
      const cwd = process.cwd();
      const root = findRepositoryRoot(cwd) ?? cwd;
      const settings = await writeSettings(root, cwd);
      for (const { path, isNew } of [settings, ...(skills ? installSkills(root) : [])])
        console.log(isNew ? `Wrote ${relative(cwd, path)}` : `Kept ${relative(cwd, path)}, which exists already`);
      if (settings.isNew) console.log(`Checks: ${oneLine(settings.checks.join('; ')) || 'none found yet'}`);
    });
}
