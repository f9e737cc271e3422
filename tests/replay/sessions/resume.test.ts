import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readEntries } from '../../../src/agents/builtin/conversation.js';
import { projectWithModel } from '../../agents/builtin/cli.js';
import { done } from '../../agents/builtin/script.js';
import { writeFiles } from '../../support/folders.js';

const SESSIONS = 'tests/replay/sessions/fixtures';

test.each(readdirSync(SESSIONS))('a session that %s stored opens whole', (version) => {
  const lines = readFileSync(join(SESSIONS, version, 'conversation.jsonl'), 'utf8')
    .trim()
    .split('\n');
  expect(readEntries(join(SESSIONS, version))).toEqual({
    entries: lines.map((line) => JSON.parse(line)),
    warnings: [],
  });
});

test.each(readdirSync(SESSIONS))('a session that %s left in mid-command is resumed and finished', async (version) => {
  const { project, requests, url } = await projectWithModel([done()], { 'a.txt': 'a.txt\n', 'runs.txt': 'ran\n' });
  for (const name of readdirSync(join(SESSIONS, version))) {
    const text = readFileSync(join(SESSIONS, version, name), 'utf8');
    writeFiles(join(project.home, 'sessions/recorded'), {
      [name]: text.replaceAll('/app', project.root).replaceAll('http://model.invalid', url),
    });
  }

  const { exitCode, all } = await project.cliHere(['agent', '--resume', '--no-confirm']);

  expect({ exitCode, all }).toEqual({ exitCode: 0, all: expect.stringContaining('Resumed session recorded') });
  expect([project.read('runs.txt'), project.read('b.txt')]).toEqual(['ran\n', 'b.txt\n']);
  expect(requests.map(({ turn }) => turn)).toEqual([2]);
  expect(requests[0]!.text).toMatch(/Write a\.txt and b\.txt[^]*First a\.txt\.[^]*was cut off[^]*b\.txt was created/);
});
