// Files that a message names with @: completed while it is written, and attached when it is sent.
import {
  CombinedAutocompleteProvider,
  fuzzyFilter,
  type AutocompleteProvider,
  type SlashCommand,
} from '@earendil-works/pi-tui';
import type { Workspace } from '../../agents/builtin/guardrails/paths.js';
import { listFiles } from '../../agents/builtin/list-files.js';
import { textIfReadable } from '../../agents/builtin/tools/text-file.js';
import { oneLine } from '../../lib/text.js';

const MOST_SUGGESTIONS = 20;
const MENTION = /(?<=^|\s)@(?:"([^"\n]+)"|(\S+))/g;
const UNFINISHED_MENTION = /(?<=^|\s)@\S*$/;

/** Completes the commands, and the files that git does not ignore. pi-tui's own search for files needs `fd`. */
export function createCompletions(commands: SlashCommand[], folder: string): AutocompleteProvider {
  const standard = new CombinedAutocompleteProvider(commands, folder);
  let listing: Promise<string[]> | undefined;
  return {
    applyCompletion: (...request) => standard.applyCompletion(...request),
    async getSuggestions(lines, line, column, options) {
      const prefix = UNFINISHED_MENTION.exec(lines[line]?.slice(0, column) ?? '')?.[0];
      if (!prefix) return standard.getSuggestions(lines, line, column, options);
      const files = fuzzyFilter(await (listing ??= listFiles(folder)), prefix.slice(1), String);
      const items = files.slice(0, MOST_SUGGESTIONS).map((file) => {
        const label = oneLine(file);
        return { label, value: label.includes(' ') ? `@"${label}"` : `@${label}` };
      });
      return items.length ? { items, prefix } : null;
    },
  };
}

/** The text files of the workspace that a message mentions. Any other word with an @ is just a word. */
export function readMentionedFiles(message: string, workspace: Workspace): Map<string, string> {
  const files = new Map<string, string>();
  for (const [, quoted, word = ''] of message.matchAll(MENTION)) {
    for (const path of quoted ? [quoted] : [word, word.replace(/[.,;:!?)]+$/, '')]) {
      const text = textIfReadable(workspace, path);
      if (text !== undefined) files.set(path, text);
    }
  }
  return files;
}

export const quoteFile = (path: string, text: string): string =>
  `<file path=${JSON.stringify(path)}>\n${text}\n</file>`;
