import { readFileSync } from 'node:fs';
import { packageFile } from '../../lib/files.js';

export const SKILLS = ['prd', 'ralph'] as const;
type Skill = (typeof SKILLS)[number];

export const skillFile = (name: Skill): string => readFileSync(packageFile('skills', name, 'SKILL.md'), 'utf8');

/** A skill as a command's prompt: without its front matter, and without its last section, since the command saves. */
export const skillPrompt = (name: Skill): string =>
  skillFile(name)
    .replace(/^---[^]*?^---/m, '')
    .replace(/^## Save it[^]*/m, '')
    .trim();
