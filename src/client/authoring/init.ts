import { join, relative } from 'node:path';
import { quote } from 'shell-quote';
import { PROJECT_SETTINGS } from '../../lib/config/settings.js';
import { filesOnDisk } from '../../workspace/checks/discover.js';
import { resolveChecks } from '../../workspace/checks/resolve.js';
import { createFile } from './new-file.js';
import { skillFile, SKILLS } from './skills.js';

/** Where Claude Code and Amp look for a project's skills. */
const SKILL_FOLDERS = ['.claude/skills', '.agents/skills'];

export interface Written {
  path: string;
  /** False where the file was there already, and was left alone. */
  isNew: boolean;
}

const write = (path: string, content: string): Written => ({ path, isNew: createFile(path, content) });

/** Writes the settings file in `cwd`, a folder of the repository at `root`. */
export async function writeSettings(root: string, cwd: string): Promise<Written & { checks: string[] }> {
  const found = await resolveChecks(filesOnDisk(root), relative(root, cwd) || '.', undefined);
  // Named checks run where the run was started.
  const checks = found.map(({ command, folder }) => {
    const way = relative(cwd, join(root, folder));
    return way ? `cd ${quote([way])} && ${command}` : command;
  });
  return { ...write(join(cwd, PROJECT_SETTINGS), settingsText(checks)), checks };
}

function settingsText(checks: string[]): string {
  const list = checks.length
    ? `checks = [\n${checks.map((check) => `  ${JSON.stringify(check)},\n`).join('')}]`
    : '# checks = ["make test"]';
  return `# Every commit must pass these, even one that fails today.
# Without this setting, they are found from the project's files at each commit.
${list}

# tool = "claude"
# attempts = 3
# timeout = "30m"
`;
}

export const installSkills = (root: string): Written[] =>
  SKILL_FOLDERS.flatMap((folder) => SKILLS.map((name) => write(join(root, folder, name, 'SKILL.md'), skillFile(name))));
