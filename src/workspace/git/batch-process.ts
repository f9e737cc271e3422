import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { Mutex } from 'async-mutex';
import { withDeadline } from './deadline.js';
import { GitError, type Git } from './git.js';

/** Given the start of an answer, says how long all of it is. Undefined until that can be told. */
type Measure = (start: Buffer) => number | undefined;

type Running = ReturnType<Git['spawn']>;

/** A git command kept running for many requests, which saves starting a process for each. */
export class BatchProcess {
  private running?: Running;
  private readonly mutex = new Mutex();

  constructor(
    private readonly git: Git,
    private readonly args: string[],
  ) {}

  /** Rejects if the command ends instead of answering. The next request starts it again. */
  ask(request: string, measure: Measure): Promise<Buffer> {
    // The request is part of the name, so that one which a stop cut short does not rule out the others.
    const command = this.git.describe([...this.args, request]);
    return this.mutex.runExclusive(() =>
      withDeadline(command, () => {
        const { child, kill } = (this.running ??= this.start());
        const answer = this.readAnswer(child, measure);
        child.stdin.write(request);
        return { answer, kill: () => kill().finally(() => this.close()) };
      }),
    );
  }

  close(): void {
    this.running?.child.stdin.end();
    this.running = undefined;
  }

  private start(): Running {
    const running = this.git.spawn(this.args);
    const { child } = running;
    // Either is followed by `close`, which is what a waiting request hears.
    for (const source of [child, child.stdin]) source.on('error', () => undefined);
    child.on('close', () => {
      if (this.running === running) this.running = undefined;
    });
    return running;
  }

  private readAnswer(child: ChildProcessWithoutNullStreams, measure: Measure): Promise<Buffer> {
    const chunks: Buffer[] = [];
    let received = 0;
    let length: number | undefined;
    let complaint = '';
    return new Promise((resolve, reject) => {
      const fail = (): void => reject(new GitError(this.args, complaint));
      child.once('close', fail);
      child.stderr.on('data', (chunk: Buffer) => (complaint += chunk.toString()));
      child.stdout.on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        received += chunk.length;
        length ??= measure(Buffer.concat(chunks));
        if (length === undefined || received < length) return;
        child.off('close', fail);
        for (const stream of [child.stdout, child.stderr]) stream.removeAllListeners('data');
        resolve(Buffer.concat(chunks));
      });
    });
  }
}
