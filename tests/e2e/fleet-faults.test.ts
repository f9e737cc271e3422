import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { Fleet } from '../support/fleet.js';
import { HONEST, planOf, until } from '../support/project.js';
import { CLAUDE_DONE, claudeFails, claudeLimitFor, installClaude, waitFor } from '../support/scripts.js';

let fleet: Fleet;
afterEach(() => fleet.close());

const gitConfig = (key: string, value: string) => ({
  GIT_CONFIG_COUNT: '1',
  GIT_CONFIG_KEY_0: key,
  GIT_CONFIG_VALUE_0: value,
});

test('a usage limit and a bad key each stop the worker that met them, and another finishes the run', async () => {
  fleet = new Fleet({ 'prd.json': planOf(3) });
  const { laptop } = fleet;
  installClaude(
    laptop,
    `echo "$WORKER" >> "$NOTES/agents"; touch "$NOTES/$WORKER"
case "$WORKER" in
limited) ${claudeLimitFor(3600)} ;;
keyless) ${claudeFails('authentication_failed', 'Invalid API key')} ;;
*) ${waitFor('limited')}; ${waitFor('keyless')}; ${HONEST}\n${CLAUDE_DONE}\n;;
esac`,
  );
  await Promise.all(
    ['limited', 'keyless', 'sound'].map((name) => fleet.serving(fleet.worker(name, undefined, [], { WORKER: name }))),
  );
  const { exitCode, stdout } = await laptop.cliHere(['start', '--fleet', '--independent', '--attempts', '1']);
  expect(stdout).toMatch(/takes no more work: .*Invalid API key/);
  expect(exitCode).toBe(0);
  expect(laptop.note('agents').trim().split('\n').sort()).toEqual(['keyless', 'limited', 'sound', 'sound', 'sound']);
});

test("a remote that refuses the only worker's pushes halts the run with the cause, before any agent is paid", async () => {
  fleet = new Fleet({ 'prd.json': planOf(1) });
  const { laptop } = fleet;
  await laptop.cliHere(['start', '--fleet', '--detach']);
  const refuse = 'echo "Permission denied (publickey)." >&2; false';
  fleet.worker('a', HONEST, [], gitConfig('remote.origin.receivepack', refuse));
  expect(await laptop.cliHere(['start', '--fleet'])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("origin refuses this machine's credentials: Permission denied"),
  });
  expect(laptop.calls()).toEqual([]);
});

test('under safe.bareRepository, a run is merged into the local base and not pushed, and `clean` removes it everywhere', async () => {
  fleet = new Fleet({ 'prd.json': planOf(1) });
  const { laptop } = fleet;
  fleet.worker('a', HONEST, ['--check', 'true'], gitConfig('safe.bareRepository', 'explicit'));
  expect((await laptop.cliHere(['start', '--fleet'])).exitCode).toBe(0);
  laptop.git('switch', '-q', 'main');
  laptop.commit('Elsewhere', { 'other.txt': 'other' });
  expect((await laptop.cliHere(['merge'])).stderr).toContain('Push it first');
  laptop.git('push', '-q', 'origin', 'main');
  const pushed = laptop.git('rev-parse', 'main');
  expect(await laptop.cliHere(['sync'])).toMatchObject({ exitCode: 0 });
  expect(laptop.git('show', 'ralph/sample:other.txt')).toBe('other');
  await laptop.cliHere(['merge', '--detach']);
  await until(async () => (await laptop.status()).state === 'complete');
  expect(laptop.git('rev-parse', 'main')).toBe(pushed);
  expect(await laptop.cliHere(['merge'])).toMatchObject({ exitCode: 0 });
  expect([laptop.read('T1.txt'), laptop.read('other.txt')]).toEqual(['T1\n', 'other']);
  expect(laptop.git('ls-remote', 'origin', 'main')).toContain(pushed);

  expect((await laptop.cliHere(['clean'])).stdout).toContain('removed');
  expect(laptop.git('ls-remote', 'origin', 'refs/ralph/*')).toMatch(/^\w+\trefs\/ralph\/fleet$/);
  const served = join(`${laptop.home}-a`, 'fleet');
  await until(() => !readdirSync(join(served, readdirSync(served)[0], 'runs')).length);
});
