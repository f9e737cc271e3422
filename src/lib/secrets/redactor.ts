import { secretValues } from './discover.js';
import { redact, redactDeep } from './redact.js';

/** Knows the secrets of one environment and its .env files. */
export class Redactor {
  /** What is hidden in logs and messages, which includes values that merely may be secret. */
  readonly values: string[];
  /** The part of that which is certainly secret, and so also keeps a file out of a commit. */
  readonly certainValues: string[];

  /** `keys` are secrets that the caller knows of, whatever their variables are called. */
  constructor(env: NodeJS.ProcessEnv, envFiles: string[], keys: string[] = []) {
    this.values = [...secretValues(env, envFiles, { doubtful: true }), ...keys];
    this.certainValues = [...secretValues(env, envFiles), ...keys];
  }

  redact(text: string): string {
    return redact(text, this.values);
  }

  /** For the user's own words, which stay as they are unless they hold a certain secret. */
  redactCertain(text: string): string {
    return redact(text, this.certainValues);
  }

  /** A copy of JSON data, with secrets hidden in the strings whose key `isFreeText`. */
  redactDeep<T>(data: T, isFreeText: (key: string) => boolean): T {
    return redactDeep(data, this.values, isFreeText);
  }
}
