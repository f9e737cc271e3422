// What a job keeps on disk, so that any process can find it, stop it and learn how it ended.
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { homePath } from '../config/home.js';
import { privateFolder, readIfThere, readRecordIfWhole, writeRecord } from '../files.js';
import { ownerMarker } from './markers.js';
import type { Identity, JobResult, JobSpec } from './types.js';

export interface JobRecord {
  folder: string;
  marker: string;
  /**
   * The job starts and runs only while this file exists: asking for a stop is a removal,
   * which works on a full disk.
   */
  runFlagFile: string;
  /** A file that names the folder until the job has ended, for `listOpenJobs`. */
  listing: string;
  log: string;
  resultFile?: string;
  rootProcess?: Identity;
}

/** Held by the caller from before it opens the job, so that a job on its way to the supervisor counts as running. */
export const callerLock = (folder: string): string => join(folder, 'caller.lock');
/** Held by whoever may start the job or record its end. */
export const supervisorLock = (folder: string): string => join(folder, 'keeper.lock');

const jobFile = (folder: string) => join(folder, 'job.json');
const resultFile = (folder: string) => join(folder, 'job-result.json');

/** A job outlives an upgrade, so its files and fields keep the names that they were first stored under. */
type StoredJob = Omit<JobRecord, 'runFlagFile' | 'rootProcess'> & { ticket: string; founder?: Identity };

export function readJob(folder: string): JobRecord | undefined {
  const stored = readRecordIfWhole<StoredJob>(jobFile(folder));
  if (!stored) return undefined;
  const { ticket, founder, ...job } = stored;
  return { ...job, runFlagFile: ticket, rootProcess: founder };
}

export function saveJob({ runFlagFile, rootProcess, ...job }: JobRecord): void {
  writeRecord(jobFile(job.folder), { ...job, ticket: runFlagFile, founder: rootProcess } satisfies StoredJob);
}

export const readResult = <Report>(folder: string): JobResult<Report> | undefined =>
  readRecordIfWhole(resultFile(folder));

export function openJob({ folder, owner, log, agent }: JobSpec): JobRecord {
  const marker = `job-${randomUUID()}`;
  const listing = homePath('jobs', `${ownerMarker(owner)}.${marker}`);
  const job = {
    folder,
    marker,
    runFlagFile: join(folder, `${marker}.ticket`),
    listing,
    log,
    resultFile: agent?.resultFile,
  };
  rmSync(resultFile(folder), { force: true });
  saveJob(job);
  writeFileSync(job.runFlagFile, '', { mode: 0o600 });
  privateFolder(dirname(listing));
  writeFileSync(listing, folder, { mode: 0o600 });
  return job;
}

export const isWanted = (job: JobRecord): boolean => existsSync(job.runFlagFile);
export const requestStop = (job: JobRecord): void => rmSync(job.runFlagFile, { force: true });

/** For a job whose record cannot be read. */
export function removeRunFlags(folder: string): void {
  for (const name of readdirSync(folder)) if (name.endsWith('.ticket')) rmSync(join(folder, name), { force: true });
}

export function closeJob(job: JobRecord, result: JobResult): void {
  requestStop(job);
  if (job.resultFile) rmSync(job.resultFile, { force: true, recursive: true });
  if (existsSync(job.folder)) writeRecord(resultFile(job.folder), result);
  rmSync(job.listing, { force: true });
}

/** The folders of an owner's jobs that have not ended. */
export function listOpenJobs(owner: string): string[] {
  const listings = existsSync(homePath('jobs')) ? readdirSync(homePath('jobs')) : [];
  return listings
    .filter((name) => name.startsWith(ownerMarker(owner)))
    .flatMap((name) => readIfThere(homePath('jobs', name))?.toString() || []);
}
