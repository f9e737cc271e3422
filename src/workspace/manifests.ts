import { load } from 'js-yaml';
import { parse } from 'smol-toml';
import { isPlainObject, type PlainObject } from '../lib/is-object.js';

export type PackageManager = 'npm' | 'pnpm' | 'yarn' | 'bun';

export const NODE_LOCKFILES: Record<string, PackageManager> = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
  'npm-shrinkwrap.json': 'npm',
};

const lenient =
  (parser: (text: string) => unknown) =>
  (text: string | undefined): PlainObject | undefined => {
    try {
      const value = text && parser(text);
      return isPlainObject(value) ? value : undefined;
    } catch {
      return undefined;
    }
  };

/** Undefined for text that does not parse: the project's own tools will say why. */
export const parseJson = lenient(JSON.parse);
export const parseToml = lenient(parse);
export const parseYaml = lenient(load);

export const getValue = (value: unknown, ...keys: string[]): unknown =>
  keys.reduce((inner, key) => (isPlainObject(inner) ? inner[key] : undefined), value);

export function getObject(value: unknown, ...keys: string[]): PlainObject {
  const inner = getValue(value, ...keys);
  return isPlainObject(inner) ? inner : {};
}

export function getStrings(value: unknown, ...keys: string[]): string[] {
  return [getValue(value, ...keys)].flat().filter((item) => typeof item === 'string');
}

/** What a folder's package.json or lockfile says, if either does. */
export function detectPackageManager(manifest: PlainObject | undefined, names: string[]): PackageManager | undefined {
  const declared = getStrings(manifest, 'packageManager')[0]?.split('@')[0];
  return (
    Object.values(NODE_LOCKFILES).find((manager) => manager === declared) ??
    Object.entries(NODE_LOCKFILES).find(([lockfile]) => names.includes(lockfile))?.[1]
  );
}

const PLACEHOLDER = /^\s*(echo\s[^&|;]*\bno tests?\b[^&|;]*((&&|;)\s*exit \d\s*)?)?$/i;

/** The scripts of a package.json, less those that only stand in for one. */
export function readScripts(manifest: PlainObject | undefined): Map<string, string> {
  const scripts = new Map<string, string>();
  for (const [name, body] of Object.entries(getObject(manifest, 'scripts')))
    if (typeof body === 'string' && !PLACEHOLDER.test(body)) scripts.set(name, body);
  return scripts;
}
