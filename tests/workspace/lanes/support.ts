import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach } from '@jest/globals';
import { execa } from 'execa';
import { Repository } from '../../../src/workspace/git/repository.js';
import { readGitDirTemplate } from '../../../src/workspace/lanes/git-dir.js';
import { restoreIgnoredFiles } from '../../../src/workspace/lanes/ignored-files.js';
import type { Lane } from '../../../src/workspace/lanes/lane.js';
import { LanePool, type PoolConfig } from '../../../src/workspace/lanes/pool.js';
import { setUpLane } from '../../../src/workspace/lanes/prepare.js';
import { laneEnv } from '../../../src/workspace/lanes/setup/env.js';
import { takeSnapshot, type SnapshotInput } from '../../../src/workspace/lanes/snapshot.js';
import { tempFolder } from '../../support/folders.js';
import { git, OFFLINE } from '../support.js';

export const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

const opened: Repository[] = [];
afterEach(() => opened.splice(0).forEach((repository) => repository.close()));

export async function run(lane: Lane, command: string, cwd = lane.cwd): Promise<string> {
  const env = { ...laneEnv(lane.paths, process.env), ...OFFLINE };
  return (await execa('sh', ['-ec', command], { cwd, env, extendEnv: false, stdin: 'ignore' })).stdout;
}

/** A run's lanes, as a worker would use them. The same `home` again is the next worker. */
export async function lanesOf(
  checkout: string,
  { setup, copy, ...config }: Partial<PoolConfig> & { setup?: string; copy?: string[] } = {},
) {
  const repository = await Repository.open(checkout);
  opened.push(repository);
  const home = config.home ?? join(tempFolder(), 'lanes');
  const template = await readGitDirTemplate(repository, 'main');
  const site = { repository, template, checkout, folder: '', name: "an app's $name" };
  const pool = new LanePool({
    ...site,
    home,
    oldHome: tempFolder(),
    reserved: [],
    settings: () => ({ setup, copy }),
    ...config,
  });
  const setUps: string[] = [];
  const head = () => git(checkout, 'rev-parse', 'HEAD');

  async function prepare(lane: Lane, files = head()): Promise<Lane> {
    await setUpLane(pool, lane, { files, head: files }, async (where, { command, cwd, label }) => {
      setUps.push(label);
      await run(where, `set +e\n${command}`, cwd);
      return undefined;
    });
    return lane;
  }

  /** Runs a command as a check of the checkout's HEAD. */
  const check = (command: string, commit = head()) =>
    pool.borrow(commit, async (lane) => run(await prepare(lane, commit), command));

  function snapshot(lane: Lane, input: Partial<SnapshotInput> = {}) {
    const [keep, carryOver] = [tempFolder(), tempFolder()];
    const rules = { secrets: [], isLoopOwned: () => false, isProtected: () => false };
    const start = { base: head(), files: head(), conflicts: [], message: 'Work', sideCommitsRef: 'refs/side' };
    return takeSnapshot(repository, lane, { ...start, ...rules, keep, carryOver, ...input }).then((taken) => ({
      ...taken,
      keep,
      carryOver,
    }));
  }

  /** Runs a script as an agent. `saved` is the `carryOver` of its task's last attempt. */
  async function attempt(script: string, saved?: string) {
    const lane = await prepare(pool.take(head()));
    await restoreIgnoredFiles(lane, saved);
    const output = await run(lane, script);
    const taken = await snapshot(lane);
    pool.release(lane);
    return { ...taken, output };
  }

  return { pool, home, setUps, head, prepare, check, snapshot, attempt };
}
