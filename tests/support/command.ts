// Runs the command's own entry point in the test's process, which has its modules loaded already. Git, agents, the
// worker and Temporal are as real as ever. A test of signals, of a terminal or of start-up needs a process instead.
import { AsyncLocalStorage } from 'node:async_hooks';
import { Console } from 'node:console';
import { randomUUID } from 'node:crypto';
import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import { Readable, Writable } from 'node:stream';

export interface Output {
  stdout: string;
  stderr: string;
  all: string;
}

/** As execa gives it, without the last line break. */
export type CommandResult = Output & { exitCode: number };

/** `output` grows while the command runs. */
export type RunningCommand = Promise<CommandResult> & { output: Output };

interface Place {
  cwd: string;
  env: Record<string, string | undefined>;
}

/** What a command sees in place of this process's own. */
type View = Place & { console: Console; exit(code?: number): void; process: Record<string, unknown> };

const MAIN = new URL('../../src/cli/main.ts', import.meta.url);
const FOLDER = process.cwd();
const views = new AsyncLocalStorage<View>();
const running = new Set<View>();
let restores: (() => void)[] = [];

// This one stays, since a command may set a timer that exits.
replace(process, 'exit', (view) => view.exit);

export function runCommand(args: string[], { cwd, env }: Place): RunningCommand {
  const output = { stdout: '', stderr: '', all: '' };
  const [stdout, stderr] = [collect(output, 'stdout'), collect(output, 'stderr')];
  let exitCode: number | undefined;
  const view: View = {
    cwd,
    env,
    exit: (code) => (exitCode ??= code),
    console: new Console(stdout, stderr),
    process: {
      argv: [process.execPath, MAIN.pathname, ...args],
      env: Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined)),
      cwd: () => cwd,
      stdin: Readable.from([]),
      stdout,
      stderr,
      on: withoutSignals(process.on),
      once: withoutSignals(process.once),
    },
  };

  async function run(): Promise<CommandResult> {
    enter(view);
    try {
      await views.run(view, async () => {
        // The query makes Node run the module again.
        await import(`${MAIN}?command=${randomUUID()}`);
        const setCode = Number(process.exitCode ?? 0);
        process.exitCode = undefined;
        // A command that failed exits once its message is written.
        await new Promise((resolve) => stderr.write('', resolve));
        exitCode ??= setCode;
      });
    } finally {
      leave(view);
    }
    const texts = Object.entries(output).map(([name, text]) => [name, text.replace(/\n$/, '')]);
    return { ...Object.fromEntries(texts), exitCode };
  }
  return Object.assign(run(), { output });
}

const collect = (output: Output, name: 'stdout' | 'stderr'): Writable =>
  new Writable({
    write(chunk, _, done) {
      output[name] += chunk;
      output.all += chunk;
      done();
    },
  });

/** Signals to this process are meant for Jest. */
const withoutSignals =
  (listen: typeof process.on) =>
  (name: string, listener: () => void): unknown =>
    String(name).startsWith('SIG') ? process : listen.call(process, name, listener);

function enter(view: View): void {
  if (running.size === 0) {
    restores = [
      ...Object.keys(view.process).map((name) => replace(process, name, (each) => each.process[name])),
      replace(globalThis, 'console', (each) => each.console),
      replaceFolder('homedir', 'HOME'),
      replaceFolder('tmpdir', 'TMPDIR'),
    ];
    syncBuiltinESMExports();
  }
  running.add(view);
  process.chdir(view.cwd);
}

function leave(view: View): void {
  running.delete(view);
  process.chdir([...running].at(-1)?.cwd ?? FOLDER);
  if (running.size > 0) return;
  for (const restore of restores) restore();
  syncBuiltinESMExports();
}

/** Each command finds its own value of the property, and the test finds the usual one. Gives the undo. */
function replace(owner: object, name: string, read: (view: View) => unknown): () => void {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  let usual = Reflect.get(owner, name);
  Object.defineProperty(owner, name, {
    configurable: true,
    get() {
      const view = views.getStore();
      return view ? read(view) : usual;
    },
    set: (value) => (usual = value),
  });
  return () => {
    if (descriptor) Object.defineProperty(owner, name, descriptor.get ? descriptor : { ...descriptor, value: usual });
    else Reflect.deleteProperty(owner, name);
  };
}

/** These functions do not look at `process.env`, but at the environment that the process began with. */
function replaceFolder(name: 'homedir' | 'tmpdir', variable: string): () => void {
  const usual = os[name];
  os[name] = () => views.getStore()?.env[variable] ?? usual();
  return () => void (os[name] = usual);
}
