import type { Settings } from '../../../lib/config/schema.js';
import { findSecret, HIDDEN, redact } from '../../../lib/secrets/redact.js';
import { KEY_VARIABLES } from '../model/choice.js';
import { Refusal } from './refusal.js';

/** A shorter value is a dummy, such as a local server takes, and may well occur in other text. */
export const SHORTEST_KEY = 12;

// Not the CSS rule `[hidden] {` or the template binding `[hidden]="…"`.
const MARKER = /\[hidden\](?! ?\{|=")/;

const count = (text: string, part: string | RegExp): number => text.split(part).length - 1;
const keysIn = (text: string): number => count(redact(text, []), HIDDEN) - count(text, HIDDEN);

/** A key that is in the file already does not stand in the way of other changes. */
export function refuseNewSecrets(before: string, after: string, secrets: string[]): void {
  if (keysIn(after) > keysIn(before) || findSecret(after, secrets).some((secret) => !before.includes(secret)))
    throw new Refusal('That holds an API key or a private key, and is refused. Read keys from the environment.');
  if (count(after, MARKER) > count(before, MARKER))
    throw new Refusal(
      `${HIDDEN} stands for a secret that you were not shown, and is refused. Use edit_file around it, or read the value from the environment.`,
    );
}

/** The values of the keys that the agent itself uses. */
export function serviceKeys(env: NodeJS.ProcessEnv, search: Settings['search']): string[] {
  const names = [...Object.values(KEY_VARIABLES).flat(), 'BRAVE_API_KEY', 'SERP_API_KEY', ...Object.values(search)];
  return names.flatMap((name) => env[name] || []);
}

/** By value, so that a copy under another name goes too. A dummy such as "1" is removed only where it is named as a key. */
export const withoutKeys = (env: NodeJS.ProcessEnv, keys: string[]): NodeJS.ProcessEnv =>
  Object.fromEntries(
    Object.entries(env).filter(
      ([name, value = '']) => !keys.includes(value) || (value.length < SHORTEST_KEY && !/KEY/i.test(name)),
    ),
  );
