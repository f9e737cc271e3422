import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { disarmGitDir } from './disarm-git.js';
import type { Difference } from './lane-index.js';
import type { Lane } from './lane.js';
import type { Git } from '../git/git.js';
import { unfinishedOperation } from '../git/operations.js';
import type { Repository } from '../git/repository.js';

/** What an agent did with git in its lane, as far as the working files do not show it. */
export interface GitTraces {
  /** The commit that the files now build on. Another than before if the agent went back in history. */
  base: string;
  /** Ignored files that it added by force, or stopped tracking. */
  ignored: Difference[];
  unmerged: string[];
  /** The heads of the repository's other branches that it merged, or had begun to. */
  merged: string[];
  unfinished?: string;
  /** The ref under which its stashes and other branches were saved. */
  sideCommits?: string;
}

export async function readGitTraces(
  repository: Repository,
  lane: Lane,
  base: string,
  sideCommitsRef: string,
): Promise<GitTraces> {
  const traces: GitTraces = { base, ignored: [], unmerged: [], merged: [] };
  disarmGitDir(lane.gitDir.path);
  if (!existsSync(lane.gitDir.path) || !lane.gitDir.wasUsed(base, lane.index.path)) return traces;
  const git = repository.git.with(
    { env: { GIT_DIR: lane.gitDir.path }, config: { 'core.fsmonitor': 'false' } },
    lane.root,
  );
  const list = async (args: string[]): Promise<string[]> =>
    (await git.try(args)).stdout.split(/[\0\n]/).filter(Boolean);

  const trackedIgnored = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];
  const [fork, theirs, ours, unmerged] = await Promise.all([
    git.try(['merge-base', 'HEAD', base]),
    list(trackedIgnored),
    lane.git.list(trackedIgnored),
    list(['diff-files', '-z', '--name-only', '--diff-filter=U']),
  ]);
  Object.assign(traces, { unmerged, unfinished: unfinishedOperation(lane.gitDir.path) });
  if (fork.ok) {
    traces.merged = await listMergedCommits(repository, git, base);
    traces.base = fork.stdout;
    const [theirSet, ourSet] = [new Set(theirs), new Set(ours)];
    const added = theirs.filter((path) => !ourSet.has(path) && !lane.isNeverCommitted(path));
    const dropped = fork.stdout === base ? ours.filter((path) => !theirSet.has(path)) : [];
    traces.ignored = [
      ...added.map((path) => ({ path, state: 'new' as const })),
      ...dropped.map((path) => ({ path, state: 'deleted' as const })),
    ];
  }

  if (!lane.gitDir.hasSideCommits()) return traces;
  // Every commit that HEAD or the stash has pointed at, less those that HEAD still contains.
  const visited = new Set(await list(['rev-list', '--reflog', '--not', base, 'HEAD', '--remotes', '--tags']));
  const sideCommits = visited.size ? await list(['merge-base', '--independent', ...visited]) : [];
  if (!sideCommits.length) return traces;
  const wanted = sideCommits.map((commit, index) => `+${commit}:${sideCommitsRef}/${index + 1}`);
  await fetchFromLane(repository, lane, wanted);
  return { ...traces, sideCommits: sideCommitsRef };
}

async function listMergedCommits(repository: Repository, lane: Git, base: string): Promise<string[]> {
  const listSince = async (known: string[]): Promise<string[][]> => {
    const args = ['rev-list', '--parents', '--ignore-missing', '--stdin', 'HEAD', 'MERGE_HEAD', '--'];
    const { stdout } = await lane.try(args, known.map((commit) => `^${commit}\n`).join(''));
    return stdout.split('\n').flatMap((line) => (line ? [line.split(' ')] : []));
  };
  const gained = await listSince([base]);
  if (!gained.length) return [];
  const branches = await repository.listRefs('refs/heads', 'refs/remotes', 'refs/tags');
  const own = new Set((await listSince([base, ...branches.values()])).map(([commit]) => commit));
  const foreign = gained.filter(([commit]) => !own.has(commit));
  const parents = new Set(foreign.flatMap((line) => line.slice(1)));
  return foreign.flatMap(([commit]) => (commit && !parents.has(commit) ? [commit] : []));
}

export async function fetchFromLane(repository: Repository, lane: Lane, wanted: string[]): Promise<void> {
  disarmGitDir(lane.gitDir.path);
  const lfsObjects = join(lane.gitDir.path, 'lfs', 'objects');
  if (existsSync(lfsObjects))
    await cp(lfsObjects, join(repository.commonDir, 'lfs', 'objects'), { recursive: true, force: false });
  const git = repository.git.with({ config: { 'protocol.version': '2', 'protocol.file.allow': 'always' } });
  await git.run([
    'fetch',
    '-q',
    '--no-tags',
    '--no-write-fetch-head',
    '--no-recurse-submodules',
    lane.gitDir.path,
    ...wanted,
  ]);
}
