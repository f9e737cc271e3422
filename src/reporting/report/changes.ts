// Decides how much of each diff the page has room for.
import { parse } from 'diff2html';
import { anyOf } from '../../lib/any-of.js';
import type { StoredRun } from '../../run/store.js';
import { isSecretPath } from '../../workspace/path-rules.js';
import { gitForDiffs, type DiffSize } from '../diffs.js';
import { readPatches, type FilePatch } from './patches.js';
import { findFairShare, sum } from './room.js';

export interface FileChange extends Omit<DiffSize, 'files'> {
  path: string;
  /** Such as "new", "binary" or "generated". */
  notes: string[];
  isFolded: boolean;
  /** The hunks, as far as they are shown. */
  hunks: string;
  linesCut: number;
}

/** What one commit changes, but for the plan's tick and the progress entry. */
export interface CommitChange {
  commit: string;
  size: DiffSize;
  /** There may be no room to list all of them. */
  files: FileChange[];
}

/** About how many bytes of the page the diffs may take, and what the markup of their parts takes. */
const ROOM = 2_600_000;
const OVERHEAD = { file: 400, line: 75 };
const LINES_OF_GENERATED = 30;
const LINES_UNFOLDED = 300;

const GENERATED = anyOf(
  '',
  /(\.lock|\.lockb|\.lockfile|-lock\.(json|yaml)|(^|\/)(go\.sum|npm-shrinkwrap\.json))$/,
  /\.(min\.(js|css)|map|snap|pb\.go|g\.dart)$|_pb2\.pyi?$|[._](gen|generated)\.\w+$/,
  /(^|\/)(dist|vendor|generated|__generated__)\//,
);

interface NamedPatch extends FilePatch {
  path: string;
  notes: string[];
  /** What all its `lines` would take of the page. */
  cost: number;
}

/** By commit. One that is gone is left out. */
export async function readChanges(
  run: StoredRun,
  commits: string[],
  secrets: string[],
): Promise<Map<string, CommitChange>> {
  const patches = await readPatches(run, [...new Set(commits)], secrets);
  const named = Array.from(patches, ([commit, files]) => ({ commit, files: files.map(namePatch) }));
  const allFiles = named.flatMap(({ files }) => files);
  const isGenerated = await findGenerated(run, [...new Set(allFiles.map(({ path }) => path))]);
  for (const file of allFiles) {
    if (isGenerated(file.path)) {
      file.notes.push('generated');
      file.lines.splice(LINES_OF_GENERATED);
    }
    if (isSecretPath(file.path)) {
      file.notes.push('may hold secrets');
      file.lines = [];
    }
    file.cost = sum(file.lines.map(costOfLine));
  }
  const wants = named.map(({ files }) => sum(files.map((file) => costOfHeader(file) + costOfLines(file))));
  const room = findFairShare(wants, ROOM);
  return new Map(named.map(({ commit, files }) => [commit, fitChange(commit, files, room)]));
}

function namePatch(patch: FilePatch): NamedPatch {
  const [file] = parse(patch.header.join('\n'));
  const notes = [
    file?.isNew && 'new',
    file?.isDeleted && 'deleted',
    file?.isRename && `was ${file.oldName}`,
    file?.newMode && `mode ${file.newMode}`,
    file?.isBinary && 'binary or huge',
  ];
  return {
    ...patch,
    cost: 0,
    path: (file?.isDeleted ? file.oldName : file?.newName) ?? '',
    notes: notes.flatMap((note) => note || []),
  };
}

/** A repository's `linguist-generated` attribute, which GitHub heeds too, wins over a guess from the name. */
async function findGenerated(run: StoredRun, paths: string[]): Promise<(path: string) => boolean> {
  const args = ['check-attr', '--stdin', '-z', 'linguist-generated'];
  const answer = paths.length ? (await gitForDiffs(run).try(args, paths.join('\0'))).stdout : '';
  const values = new Map(
    Array.from(answer.matchAll(/([^\0]*)\0[^\0]*\0([^\0]*)\0/g), ([, path, value]) => [path, value]),
  );
  return (path) => {
    const value = values.get(path) ?? 'unspecified';
    return value === 'unspecified' ? GENERATED.test(path) : value === 'set' || value === 'true';
  };
}

const costOfHeader = ({ path }: NamedPatch): number => OVERHEAD.file + 2 * path.length;
const costOfLine = (line: string): number =>
  OVERHEAD.line + Buffer.byteLength(line) + 5 * (line.match(/[&<>"'/]/g)?.length ?? 0);
const costOfLines = ({ cost }: NamedPatch): number => cost;

function takeWhatFits<T>(items: T[], costOf: (item: T) => number, room: number): T[] {
  let left = room;
  const tooMany = items.findIndex((item) => (left -= costOf(item)) < 0);
  return tooMany < 0 ? items : items.slice(0, tooMany);
}

function fitChange(commit: string, all: NamedPatch[], room: number): CommitChange {
  const isGenerated = ({ notes }: NamedPatch): boolean => notes.includes('generated');
  const inOrder = all.toSorted((a, b) => Number(isGenerated(a)) - Number(isGenerated(b)));
  const listed = takeWhatFits(inOrder, costOfHeader, Math.max(room / 2, room - sum(all.map(costOfLines))));
  const share = findFairShare(listed.map(costOfLines), room - sum(listed.map(costOfHeader)));
  const files = listed.map((file): FileChange => {
    const { path, notes, added, removed, lineCount } = file;
    const lines = dropOpenKey(takeWhatFits(file.lines, costOfLine, share));
    const isFolded = isGenerated(file) || notes.includes('deleted') || lineCount > LINES_UNFOLDED;
    return { path, notes, added, removed, isFolded, hunks: lines.join('\n'), linesCut: lineCount - lines.length };
  });
  const total = (what: 'added' | 'removed'): number => sum(all.map((file) => file[what]));
  return { commit, size: { files: all.length, added: total('added'), removed: total('removed') }, files };
}

/** A private key that a cut has left without its end would not be recognised, and so not be hidden. */
function dropOpenKey(lines: string[]): string[] {
  const last = lines.findLastIndex((line) => line.includes('PRIVATE KEY-----'));
  return /^.-----BEGIN/.test(lines[last] ?? '') ? lines.slice(0, last) : lines;
}
