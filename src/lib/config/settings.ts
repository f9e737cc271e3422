import { join } from 'node:path';
import { parse } from 'smol-toml';
import { decode } from '../encoding.js';
import { messageOf, UsageError } from '../errors.js';
import { readIfThere } from '../files.js';
import { isPlainObject, type PlainObject } from '../is-object.js';
import { findRepositoryRoot } from '../repository-root.js';
import { homePath } from './home.js';
import { settingsSchema, type RawSettings, type Settings } from './schema.js';

export const PROJECT_SETTINGS = '.ralph.toml';

/** Flags win over `.ralph.toml` in the given folders (the first wins), and those over the user's `config.toml`. */
export const loadSettings = (flags: RawSettings = {}, folders: string[] = []): Settings =>
  withFlags(readSettingsFiles(folders), flags);

/** The settings for a command that works in `folder`: its own `.ralph.toml` wins over the repository's. */
export const loadSettingsAt = (folder: string, flags: RawSettings = {}): Settings =>
  loadSettings(flags, [folder, findRepositoryRoot(folder) ?? folder]);

export function readSettingsFiles(folders: string[]): RawSettings {
  const user = readLayer(homePath('config.toml'));
  const project = [...new Set(folders)].map((folder) => readProjectLayer(join(folder, PROJECT_SETTINGS)));
  return [user, ...project.reverse()].reduce(overlay);
}

export function withFlags(files: RawSettings, flags: RawSettings): Settings {
  validate(flags, (key) => `--${key.replaceAll('_', '-')}`);
  return settingsSchema.parse(overlay(files, flags));
}

function readLayer(path: string): RawSettings {
  const content = readIfThere(path);
  let layer: RawSettings;
  try {
    layer = content ? parse(decode(content).text) : {};
  } catch (error) {
    throw new UsageError(`${path}: ${messageOf(error)}`);
  }
  validate(layer, (key) => `${path}: ${key}`);
  return layer;
}

/** A cloned repository is not trusted with the user's keys or confirmations. */
function readProjectLayer(path: string): RawSettings {
  const layer = readLayer(path);
  const settings = settingsSchema.parse(layer);
  const refused = Object.entries({
    'providers.*.base_url': Object.values(settings.providers).some((provider) => provider.base_url),
    search: layer.search,
    billing: settings.billing,
    sandbox: layer.sandbox,
    temporal_path: settings.temporal_path,
    'defaults.confirm_overwrites': !settings.defaults.confirm_overwrites,
  }).find(([, isSet]) => isSet);
  if (refused)
    throw new UsageError(`${path}: a repository may not set ${refused[0]}. Move it to ${homePath('config.toml')}.`);
  return layer;
}

function validate(layer: RawSettings, locate: (key: string) => string): void {
  const issue = settingsSchema.safeParse(layer).error?.issues[0];
  if (issue?.code === 'unrecognized_keys') {
    throw new UsageError(`${locate([...issue.path, issue.keys[0]].join('.'))} is not a setting. See docs/settings.md.`);
  }
  if (issue) throw new UsageError(`${locate(issue.path.join('.'))}: ${issue.message}`);
  if (layer.model && layer.models)
    throw new UsageError(`${locate('model')} and a list of models exclude each other. Give one.`);
  if (layer.tool && layer.agent_cmd)
    throw new UsageError(`${locate('tool')} and an agent command exclude each other. Give one.`);
}

/** Lays settings over others. Naming another agent drops the one below, and its model with it. */
export function overlay(below: RawSettings, above: RawSettings): RawSettings {
  const changesAgent =
    above.agent_cmd ?? (above.tool && (below.agent_cmd ?? (below.tool && below.tool !== above.tool)));
  const changesModel = changesAgent || above.model || above.models;
  const dropped = {
    ...(changesAgent ? { tool: undefined, agent_cmd: undefined } : {}),
    ...(changesModel ? { model: undefined, models: undefined } : {}),
  };
  return mergeTables({ ...below, ...dropped }, above);
}

function mergeTables(below: PlainObject, above: PlainObject): PlainObject {
  const merged = { ...below };
  for (const [key, value] of Object.entries(above)) {
    const under = merged[key];
    if (value !== undefined)
      merged[key] = isPlainObject(under) && isPlainObject(value) ? mergeTables(under, value) : value;
  }
  return merged;
}
