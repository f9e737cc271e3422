import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { tempFolder } from '../../support/folders.js';
import { commit, git, repository } from '../support.js';
import { lanesOf, read } from './support.js';

const empty = (paths: string) => Object.fromEntries(paths.split(' ').map((path) => [path, '']));
const UNTRACKED = 'echo $(git ls-files --others)';

test('env files and local settings are copied, and put right when a check changes them', async () => {
  const checkout = repository(
    { '.gitignore': '.env\n.npmrc\nprivate\nnotes.txt', '.env.test': 'A=committed' },
    { '.env': 'A=1 ', '.env.test': 'A=edited', ...empty('api/.env.local private/.env private/other .npmrc notes.txt') },
  );
  const { check } = await lanesOf(checkout);
  expect(await check(UNTRACKED)).toBe('.env .npmrc api/.env.local private/.env');
  await check('echo A=lane > .env; rm -r api');
  expect(await check('cat .env api/.env.local .env.test; git status --short')).toBe('A=1 A=committed');
});

test("a file of the commit wins over the user's", async () => {
  const checkout = repository({ '.gitignore': '.npmrc' }, { '.npmrc': 'local' });
  const { check } = await lanesOf(checkout);
  expect(await check('cat .npmrc')).toBe('local');
  commit(checkout, { '.gitignore': '', '.npmrc': 'committed' });
  expect([await check('cat .npmrc'), await check('cat .npmrc')]).toEqual(['committed', 'committed']);
});

test('an env file that is a link becomes a file, so that no edit passes through', async () => {
  const checkout = repository({}, { secrets: 'A=1' });
  symlinkSync(join(checkout, 'secrets'), join(checkout, '.env'));
  await (await lanesOf(checkout)).attempt('echo A=2 > .env');
  expect(read(checkout, 'secrets')).toBe('A=1');
});

test('.worktreeinclude and `copy` name ignored paths, but never dependencies', async () => {
  const checkout = repository(
    {
      '.gitignore': 'generated\nprivate\n*.db\nnode_modules',
      '.worktreeinclude': 'generated/\r\nprivate/cert\nnode_modules\n*.txt',
    },
    empty('web/generated/api.js private/cert private/other data/a.db b.db node_modules/a/a.js draft.txt'),
  );
  const { check } = await lanesOf(checkout, { copy: ['./data/*.db'] });
  expect(await check(UNTRACKED)).toBe('data/a.db private/cert web/generated/api.js');
});

test("agents' own files are there, less their work trees and what is huge", async () => {
  const wanted =
    '.claude/settings.json .claude/skills/x/SKILL.md .codex/config.toml .mcp.json AGENTS.override.md api/CLAUDE.local.md';
  const checkout = repository(
    { '.gitignore': '.claude\n.codex/\n.mcp.json\n*.override.md\n*.local.md', 'api/a': '' },
    empty(`${wanted} .claude/worktrees/other/file .codex/sessions/log`),
  );
  writeFileSync(join(checkout, '.codex/sessions/log'), Buffer.alloc(52_000_000, 1));
  const { attempt, pool } = await lanesOf(checkout);
  expect(await attempt(UNTRACKED)).toMatchObject({ output: wanted, changed: [], ignored: [] });
  expect((await pool.readUserFiles()).leftOut).toEqual(['.codex/sessions']);
});

describe('hooks', () => {
  const HOOK = '#!/bin/sh\necho "$0 refuses" >&2; exit 1\n';
  const COMMIT = 'git commit --allow-empty -m Try 2>&1 || true';

  test("git's own are in the lane's .git, where Lefthook wants them, with links led into the lane", async () => {
    const checkout = repository({ 'scripts/check': HOOK }, { '.git/hooks/commit-msg': HOOK });
    symlinkSync(join(checkout, 'scripts/check'), join(checkout, '.git/hooks/pre-push'));
    const { check } = await lanesOf(checkout);
    await check('rm .git/hooks/commit-msg');
    expect(await check(`! git config core.hooksPath; readlink .git/hooks/pre-push; ${COMMIT}`)).toBe(
      '../../scripts/check\n.git/hooks/commit-msg refuses',
    );
  });

  test.each(['relative', 'absolute'])("an %s path in the checkout becomes the lane's", async (form) => {
    const checkout = repository(
      { '.husky/pre-commit': 'a' },
      { '.husky/_/.gitignore': '*', '.husky/_/pre-commit': HOOK },
    );
    git(checkout, 'config', 'core.hooksPath', join(form === 'absolute' ? checkout : '', '.husky/_'));
    expect(await (await lanesOf(checkout)).check(COMMIT)).toBe('.husky/_/pre-commit refuses');
  });

  test('a path outside the checkout is used as it is', async () => {
    const [checkout, hooks] = [repository({}), tempFolder()];
    git(checkout, 'config', 'core.hooksPath', hooks);
    expect(await (await lanesOf(checkout)).check('git config core.hooksPath')).toBe(hooks);
  });

  test("those in git's settings keep all of their events", async () => {
    const checkout = repository({});
    for (const event of ['pre-commit', 'pre-push']) git(checkout, 'config', '--add', 'hook.lint.event', event);
    expect(await (await lanesOf(checkout)).check('git config --get-all hook.lint.event')).toBe('pre-commit\npre-push');
  });
});

test('a lane of a partial clone fetches old files, and cannot push', async () => {
  const origin = repository({ a: 'old' });
  commit(origin, { a: 'new' });
  git(origin, 'config', 'uploadpack.allowFilter', 'true');
  const checkout = join(tempFolder(), 'clone');
  git('.', 'clone', '-q', '--filter=blob:none', `file://${origin}`, checkout);
  const { check } = await lanesOf(checkout);
  expect(await check('git show HEAD~:a; ! git push promisor HEAD:other')).toBe('old');
});
