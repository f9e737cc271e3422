// What Codex keeps outside the checkout, about the user and about the project.
import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { readIfThere } from '../../lib/files.js';
import type { PlainObject } from '../../lib/is-object.js';
import type { Invocation } from '../types.js';
import type { Billing } from './adapter.js';
import { asObject, findCheckoutFolder, findMainCheckout, readJsonSettings, settingsFolder } from './checkout.js';

const codexFile = (name: string): string => join(settingsFolder('CODEX_HOME', '.codex'), name);

export const codexBilling: Billing = {
  keyVariable: 'CODEX_API_KEY',
  hasSubscription: () => Boolean(readJsonSettings(codexFile('auth.json')).tokens),
};

/** Codex reads a project's `.codex/` only if it trusts the project. A lane is trusted as far as the checkout is. */
export function carryTrustOver(invocation: Invocation): string[] {
  const { lane } = invocation;
  if (!lane) return [];
  const projects = readProjects();
  const level = [findCheckoutFolder(invocation), lane.checkout, findMainCheckout(lane.checkout)]
    .map((path) => asObject(projects[path]).trust_level)
    .find(Boolean);
  // A table, since a dotted key would be split at the dots in the path.
  return level ? ['-c', `projects={${JSON.stringify(lane.root)}={trust_level=${JSON.stringify(level)}}}`] : [];
}

function readProjects(): PlainObject {
  try {
    return asObject(parseToml(readIfThere(codexFile('config.toml'))?.toString() ?? '').projects);
  } catch {
    return {}; // Codex itself will say what is wrong with the file.
  }
}
