// How tools find their folders.
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';

const XDG_DEFAULTS = { CONFIG: '.config', DATA: '.local/share', STATE: '.local/state', CACHE: '.cache' };

export const inHome = (...path: string[]): string => join(process.env.HOME || homedir(), ...path);

/** The paths that these variables hold, where they are set. */
export const pathsIn = (...variables: string[]): string[] =>
  variables.flatMap((name) => process.env[name]?.split(delimiter) ?? []).filter((path) => isAbsolute(path));

export const folderOf = (variable: string, fallback: string): string => pathsIn(variable)[0] ?? inHome(fallback);

export const xdg = (kind: keyof typeof XDG_DEFAULTS, ...path: string[]): string =>
  join(folderOf(`XDG_${kind}_HOME`, XDG_DEFAULTS[kind]), ...path);

export const within = (folder: string, ...names: string[]): string[] => names.map((name) => join(folder, name));

/** This is asked of many programs for every process, and `which` is slow to say no. */
export const isInstalled = (program: string): boolean =>
  isAbsolute(program) ? existsSync(program) : pathsIn('PATH').some((folder) => existsSync(`${folder}/${program}`));

/** The entries whose names match, of a folder that may be missing or closed. */
export function listMatching(folder: string, names: RegExp): string[] {
  try {
    return within(folder, ...readdirSync(folder).filter((name) => names.test(name)));
  } catch {
    return [];
  }
}
