import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { getRunFile, listGitPaths } from '../../src/run/run-file.js';
import { tempFolder } from '../support/folders.js';

const addLine = (content) => Buffer.from(`${content}new\n`);
const commitFiles = { read: async () => Buffer.from('committed\n') };

function keepInPlace() {
  const path = join(tempFolder(), 'progress.txt');
  writeFileSync(path, 'old\n');
  return path;
}

test('an edit to a file that git holds goes into the commit', async () => {
  const written = await getRunFile('progress.txt').editInCommit(commitFiles, addLine);
  expect(written).toEqual([['progress.txt', Buffer.from('committed\nnew\n')]]);
});

test('an edit to a file that is kept in place goes there, and into no commit', async () => {
  const path = keepInPlace();
  expect(await getRunFile(path).editInCommit(commitFiles, addLine)).toEqual([]);
  await getRunFile(path).editInPlace(addLine);
  expect(readFileSync(path, 'utf8')).toBe('old\nnew\n');
});

test('an agent is shown a copy of a file that is kept in place, and its edit is found there', () => {
  const original = keepInPlace();
  const folders = { root: tempFolder(), notes: tempFolder() };
  writeFileSync(getRunFile(original).showToAgent(folders), 'edited', { flag: 'a' });
  const { folder, path } = getRunFile(original).findAgentCopy(folders);
  expect([join(folder, path), original].map((file) => readFileSync(file, 'utf8'))).toEqual(['old\nedited', 'old\n']);
});

test('git is given no path that is kept in place', () => {
  expect(listGitPaths(['prd.json', '/plans/progress.txt'])).toEqual(['prd.json']);
});
