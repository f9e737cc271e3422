import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { Mutex } from 'async-mutex';
import { GitError, type Git } from './git.js';

/** Given the start of an answer, says how long all of it is. Undefined until that can be told. */
type Measure = (start: Buffer) => number | undefined;

/** A git command kept running for many requests, which saves starting a process for each. */
export class BatchProcess {
  private process?: ChildProcessWithoutNullStreams;
  private readonly mutex = new Mutex();

  constructor(
    private readonly git: Git,
    private readonly args: string[],
  ) {}

  /** Rejects if the command ends instead of answering. The next request starts it again. */
  ask(request: string, measure: Measure): Promise<Buffer> {
    return this.mutex.runExclusive(() => {
      const child = (this.process ??= this.start());
      const answer = this.readAnswer(child, measure);
      child.stdin.write(request);
      return answer;
    });
  }

  close(): void {
    this.process?.stdin.end();
    this.process = undefined;
  }

  private start(): ChildProcessWithoutNullStreams {
    const child = this.git.spawn(this.args);
    // Either is followed by `close`, which is what a waiting request hears.
    for (const source of [child, child.stdin]) source.on('error', () => undefined);
    return child.on('close', () => {
      if (this.process === child) this.process = undefined;
    });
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
