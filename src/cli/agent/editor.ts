import { setTimeout as sleep } from 'node:timers/promises';
import {
  Editor,
  isKeyRelease,
  matchesKey,
  ProcessTerminal,
  Text,
  TUI,
  type AutocompleteProvider,
} from '@earendil-works/pi-tui';
import { colors, safe } from '../render/output.js';

/** pi-tui switches the keyboard's mode 150 ms after it starts, even if it has been stopped since. */
const KEYBOARD_SET_UP_MS = 160;

const { cyan, dim } = colors;
const THEME = {
  borderColor: dim,
  selectList: { selectedPrefix: cyan, selectedText: cyan, description: dim, scrollInfo: dim, noMatch: dim },
};

interface EditorInput {
  draft: string;
  /** Newest first. */
  history: string[];
  completions: AutocompleteProvider;
  signal: AbortSignal;
}

/** Lets the user write one message. Undefined after Ctrl-D or an abort. */
export async function readMessage({ draft, history, completions, signal }: EditorInput): Promise<string | undefined> {
  const terminal = new ProcessTerminal();
  const screen = new TUI(terminal);
  const editor = new Editor(screen, THEME);
  editor.setAutocompleteProvider(completions);
  for (const line of history.toReversed()) editor.addToHistory(line);
  editor.setText(draft);
  screen.addChild(editor);
  screen.setFocus(editor);
  screen.start();
  const isKeyboardSetUp = sleep(KEYBOARD_SET_UP_MS);

  const finished = new AbortController();
  const message = await new Promise<string | undefined>((resolve) => {
    signal.addEventListener('abort', () => resolve(undefined), { signal: finished.signal });
    editor.onSubmit = (text) => text && resolve(text);
    screen.addInputListener((key) => {
      if (isKeyRelease(key)) return undefined;
      if (matchesKey(key, 'ctrl+d') && !editor.getText()) resolve(undefined);
      if (matchesKey(key, 'ctrl+c')) editor.setText('');
      return undefined;
    });
  });
  finished.abort();

  // What stays on the screen is the message, without the editor's frame.
  screen.clear();
  screen.addChild(new Text(`${colors.bold('>')} ${safe(message ?? 'exit')}`, 0, 0));
  screen.requestRender();
  await isKeyboardSetUp;
  await terminal.drainInput();
  screen.stop();
  return message;
}
