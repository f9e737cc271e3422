import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach } from '@jest/globals';
import { Repository } from '../../../src/workspace/git/repository.js';
import { tempFolder, writeFiles } from '../../support/folders.js';
import { until } from '../../support/project.js';

const opened: Repository[] = [];
afterEach(() => opened.splice(0).forEach((repository) => repository.close()));

export async function open(root: string): Promise<Repository> {
  const repository = await Repository.open(root);
  opened.push(repository);
  return repository;
}

/** A program that never ends, to stand as a filter or a signer. */
export function hangingProgram() {
  const folder = tempFolder();
  const [path, notes] = [join(folder, 'hang'), join(folder, 'pids')];
  writeFiles(folder, { hang: `#!/bin/sh\nsleep 100 & echo $! >>'${notes}'; wait` });
  const pids = () => (existsSync(notes) ? readFileSync(notes, 'utf8').split('\n').filter(Boolean).map(Number) : []);
  return { path, pids, started: () => until(() => pids().length) };
}
