import { chmodSync, readdirSync, readFileSync, readlinkSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from '@jest/globals';
import { execaSync } from 'execa';
import { Checkpoints } from '../../../src/agents/builtin/checkpoints.js';
import { tempFolder, writeFiles, type Files } from '../../support/folders.js';
import { Project } from '../../support/project.js';
import { harness, use } from './harness.js';
import { call, done } from './script.js';

/** Every folder, link and file, with its bytes and mode. */
function everythingIn(root: string): Record<string, string> {
  return Object.fromEntries(
    readdirSync(root, { recursive: true, withFileTypes: true }).map((entry) => {
      const path = join(entry.parentPath, entry.name);
      const content = entry.isFile() ? `${statSync(path).mode} ${readFileSync(path, 'latin1')}` : '';
      return [relative(root, path), entry.isSymbolicLink() ? readlinkSync(path) : content];
    }),
  );
}

function folderWith(files: Files) {
  const root = writeFiles(join(tempFolder(), 'my äpp'), files);
  return { root, checkpoints: new Checkpoints(tempFolder(), root) };
}

test('a revert gives back the very files, in a folder that is no repository, and can be undone', async () => {
  const { root, checkpoints } = folderWith({
    '.gitattributes': '* text=auto eol=lf',
    'dos.txt': 'a\r\n',
    'run.sh': '#!/bin/sh',
    'folder/-a*\n': 'odd',
    file: 'file',
    'nested/inner.txt': 'inner',
  });
  execaSync('git', ['init', '-q', '--template=', join(root, 'nested')]);
  symlinkSync('dos.txt', join(root, 'link'));
  const before = everythingIn(root);
  await checkpoints.create('start');

  for (const path of ['folder', 'file', 'link']) rmSync(join(root, path), { recursive: true });
  writeFiles(root, {
    'dos.txt': 'b\r\n',
    folder: 'now a file',
    'file/now': 'a folder',
    'new/deep/a': '',
    'nested/inner.txt': 'x',
  });
  chmodSync(join(root, 'run.sh'), 0o644);
  const after = everythingIn(root);
  expect(await checkpoints.differences(checkpoints.find('1'))).toContainEqual({ change: 'added', path: 'new/deep/a' });

  await checkpoints.restoreFiles(checkpoints.find('start'));
  expect(everythingIn(root)).toEqual(before);
  await checkpoints.restoreFiles(checkpoints.find('before-revert'));
  expect(everythingIn(root)).toEqual(after);
});

test("the user's repository is not touched", async () => {
  const project = new Project({ a: 'one' });
  project.write({ a: 'staged' });
  project.git('add', 'a');
  const before = everythingIn(project.root);
  const checkpoints = new Checkpoints(tempFolder(), project.root);
  const checkpoint = await checkpoints.create('start');
  project.write({ a: 'two', b: '' });
  await checkpoints.restoreFiles(checkpoint);
  expect(everythingIn(project.root)).toEqual(before);
});

test('a workspace that the repository around it ignores is saved all the same', async () => {
  const project = new Project({ '.gitignore': 'scratch\n', 'scratch/a': 'one' });
  const checkpoints = new Checkpoints(tempFolder(), join(project.root, 'scratch'));
  const checkpoint = await checkpoints.create('start');
  project.write({ 'scratch/a': 'two' });
  await checkpoints.restoreFiles(checkpoint);
  expect(project.read('scratch/a')).toBe('one');
});

test('a change to .gitignore makes a revert lose nothing', async () => {
  const { root, checkpoints } = folderWith({ '.gitignore': 'data\n', data: 'precious', notes: 'one' });
  const checkpoint = await checkpoints.create('start');
  writeFiles(root, { '.gitignore': 'notes\n', notes: 'two' });
  const undo = await checkpoints.restoreFiles(checkpoint);
  const contents = () => ['data', 'notes'].map((path) => readFileSync(join(root, path), 'utf8'));
  expect(contents()).toEqual(['precious', 'one']);
  await checkpoints.restoreFiles(undo);
  expect(contents()).toEqual(['precious', 'two']);
});

test('a revert does not write through a folder that has become a link', async () => {
  const { root, checkpoints } = folderWith({ 'lib/a': 'ours' });
  const elsewhere = writeFiles(tempFolder(), { a: 'theirs' });
  const checkpoint = await checkpoints.create('start');
  rmSync(join(root, 'lib'), { recursive: true });
  symlinkSync(elsewhere, join(root, 'lib'));
  await checkpoints.restoreFiles(checkpoint);
  expect([join(root, 'lib/a'), join(elsewhere, 'a')].map((path) => readFileSync(path, 'utf8'))).toEqual([
    'ours',
    'theirs',
  ]);
});

test('a number is no name', async () => {
  await expect(folderWith({ a: '' }).checkpoints.create('12')).rejects.toThrow('cannot name a checkpoint');
});

test('automatic checkpoints come before each destructive action, and hold its file even if git ignores it', async () => {
  const agent = await use(
    [
      ['write_file', { path: 'new', content: '' }],
      ['delete_file', { path: 'ignored' }],
      ['run_command', { command: 'true' }],
    ],
    { files: { '.gitignore': 'ignored', ignored: 'kept' }, policy: { autoCheckpoint: true } },
  );
  const checkpoints = new Checkpoints(agent.session.folder, agent.root);
  expect(checkpoints.list().map(({ name }) => name)).toEqual(['before ignored was deleted', 'before $ true']);
  await checkpoints.restoreFiles(checkpoints.find('1'));
  expect(agent.read('ignored')).toBe('kept');
});

test('a conversation that is rewound to the middle of a turn does not repeat the call', async () => {
  const script = [call('delete_file', { path: 'a' }), done('It is gone.'), done()];
  const agent = await harness(script, { files: { a: '' }, policy: { autoCheckpoint: true } });
  await agent.work('Delete a');
  const checkpoints = new Checkpoints(agent.session.folder, agent.root);
  await checkpoints.restoreFiles(checkpoints.find('1'));
  agent.session.conversation.append({ type: 'rewind', to: checkpoints.find('1').entries });

  await (await agent.reopen()).work('Something else');
  expect(agent.has('a')).toBe(true);
  expect(agent.requests[2]!.latest).toContain('was not run');
  expect(agent.requests[2]!.text).not.toContain('It is gone.');
});

test('ignored files in the way of a revert are saved first', async () => {
  const { root, checkpoints } = folderWith({ '.gitignore': '*.db\n/cache\n!/cache/\n', data: 'file', 'cache/a': '' });
  const checkpoint = await checkpoints.create('start');
  const before = everythingIn(root);
  for (const path of ['data', 'cache']) rmSync(join(root, path), { recursive: true });
  const after = everythingIn(writeFiles(root, { 'data/deep/app.db': 'precious', cache: 'ignored' }));
  const undo = await checkpoints.restoreFiles(checkpoint);
  expect(everythingIn(root)).toEqual(before);
  await checkpoints.restoreFiles(undo);
  expect(everythingIn(root)).toEqual(after);

  execaSync('git', ['init', '-q', '--template=', join(root, 'data')]);
  await expect(checkpoints.restoreFiles(checkpoint)).rejects.toThrow('is in the way');
  expect(everythingIn(root)).toMatchObject(after);
});

test('private files and folders come back private', async () => {
  const { root, checkpoints } = folderWith({ 'keys/a': 'one' });
  chmodSync(join(root, 'keys/a'), 0o600);
  chmodSync(join(root, 'keys'), 0o700);
  const checkpoint = await checkpoints.create('start');
  rmSync(join(root, 'keys'), { recursive: true });
  await checkpoints.restoreFiles(checkpoint);
  expect(['keys', 'keys/a'].map((path) => statSync(join(root, path)).mode & 0o777)).toEqual([0o700, 0o600]);
});
