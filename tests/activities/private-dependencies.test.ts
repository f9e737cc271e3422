import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, renameSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { findProgram } from '../../src/lib/find-program.js';
import { writeFiles } from '../support/folders.js';
import { runLoop } from '../support/loop.js';
import { HONEST, planOf, Project } from '../support/project.js';
import { hasSandbox } from '../support/sandbox.js';

const testInSandbox = hasSandbox() ? test : test.skip;
const testWithSsh = findProgram('ssh-agent') ? testInSandbox : test.skip;

/** A script that notes which of the commands work. */
const noteWhatWorks = (note: string, commands: Record<string, string>) =>
  Object.entries(commands)
    .map(([name, command]) => `if ${command} >/dev/null 2>&1; then echo ${name}; fi`)
    .reduce((script, line) => `${script}\n${line} >> "$NOTES/${note}"`, `: > "$NOTES/${note}"`);

async function tryEverywhere(project: Project, commands: Record<string, string>) {
  const agent = `${noteWhatWorks('agent', commands)}\n${HONEST}`;
  const settings = { setup: noteWhatWorks('setup', commands), checks: [noteWhatWorks('check', commands)] };
  expect((await runLoop(project, agent, settings)).ending.kind).toBe('complete');
  return Object.fromEntries(['setup', 'agent', 'check'].map((note) => [note, project.note(note).trim()]));
}

testInSandbox.each([
  ['.git-credentials', 'http://dev:open-sesame@HOST\n'],
  ['.netrc', 'machine 127.0.0.1 login dev password open-sesame\n'],
])('the set-up alone fetches with a git password from %s, and nothing reads that file', async (file, text) => {
  const server = createServer(({ headers }, response) => {
    const isSignedIn = headers.authorization === `Basic ${btoa('dev:open-sesame')}`;
    response.writeHead(isSignedIn ? 200 : 401, { 'WWW-Authenticate': 'Basic' }).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const project = new Project({ 'prd.json': planOf(1) });
  const stored = text.replace('HOST', host);
  writeFiles(project.userHome, { [file]: stored });
  project.git('config', '--global', 'credential.helper', 'store');

  const works = await tryEverywhere(project, {
    fetch: `GIT_TERMINAL_PROMPT=0 git ls-remote http://${host}/private.git`,
    read: `grep sesame ~/${file}`,
  }).finally(() => server.close());
  expect(works).toEqual({ setup: 'fetch', agent: '', check: '' });
  expect(readFileSync(join(project.userHome, file), 'utf8')).toBe(stored);
});

testWithSsh('the set-up alone signs with an SSH key that no agent holds, and nothing reads the key', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  mkdirSync(join(project.userHome, '.ssh'));
  for (const [name, passphrase] of Object.entries({ id_locked: 'a passphrase', work: '' }))
    execFileSync('ssh-keygen', ['-qt', 'ed25519', '-a1', '-N', passphrase, '-f', join(project.userHome, '.ssh', name)]);
  // A deploy key comes with no public half beside it.
  renameSync(join(project.userHome, '.ssh/work.pub'), join(project.userHome, 'work.pub'));

  const works = await tryEverywhere(project, { sign: 'ssh-add -T ~/work.pub', read: 'grep KEY ~/.ssh/work' });
  expect(works).toEqual({ setup: 'sign', agent: '', check: '' });
});
