import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isBuildOutput, isDependencyPath, isEnvFile } from '../path-rules.js';
import { readRecord, writeRecord } from '../../lib/files.js';
import type { Git } from '../git/git.js';

interface IgnoredRecord {
  /** What was ignored in the lane when its latest agent began. */
  found: string[];
  made: string[];
}

/**
 * Ignored files that agents made in a lane, other than dependencies and build output. No commit holds them, so a
 * check must not see them, or a source file that git happens to ignore would pass here and nowhere else.
 */
export class IgnoredWork {
  private readonly recordPath: string;
  private readonly asideDir: string;

  constructor(
    home: string,
    private readonly git: Git,
  ) {
    this.recordPath = join(home, 'ignored.json');
    this.asideDir = join(home, 'aside');
  }

  async beforeAgent(): Promise<void> {
    await this.putBack();
    writeRecord(this.recordPath, { made: this.record.made, found: await this.list() });
  }

  /** Gives all that agents have made here. Safe to repeat. */
  async afterAgent(): Promise<string[]> {
    const { found, made } = this.record;
    const now = (await this.list()).filter((path) => made.includes(path) || !found.includes(path));
    if (now.length || made.length) writeRecord(this.recordPath, { found, made: now });
    return now;
  }

  setAside(): void {
    const inLane = this.record.made.filter((path) => !existsSync(join(this.asideDir, path)));
    for (const path of inLane) move(join(this.git.cwd, path), join(this.asideDir, path));
  }

  async putBack(): Promise<void> {
    if (!existsSync(this.asideDir)) return;
    const git = this.git.with({ env: { GIT_LITERAL_PATHSPECS: '0' } });
    const asked = this.record.made.map((path) => `./${path}`).join('\0');
    // One that is no longer ignored would be swept into another task's commit.
    const stillIgnored = (await git.try(['check-ignore', '-z', '--stdin'], asked)).stdout.split('\0').filter(Boolean);
    for (const path of stillIgnored) move(join(this.asideDir, path), join(this.git.cwd, path));
    rmSync(this.asideDir, { recursive: true });
  }

  private get record(): IgnoredRecord {
    return readRecord<IgnoredRecord>(this.recordPath) ?? { found: [], made: [] };
  }

  private async list(): Promise<string[]> {
    const paths = await this.git.list(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
    const isAround = (path: string, index: number): boolean =>
      path.endsWith('/') && Boolean(paths[index + 1]?.startsWith(path));
    // A folder that merely holds ignored files is listed just before them.
    return paths.filter(
      (path, index) => !isAround(path, index) && !isDependencyPath(path) && !isBuildOutput(path) && !isEnvFile(path),
    );
  }
}

function move(from: string, to: string): void {
  if (!existsSync(from)) return;
  rmSync(to, { recursive: true, force: true });
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
}
