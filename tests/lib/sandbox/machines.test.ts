// Machines and projects as people have them, which the sandbox must not break.
import { existsSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { runJob } from '../../../src/lib/process/job.js';
import { explainRefusal } from '../../../src/lib/sandbox/refusals.js';
import { tempFolder, writeFiles } from '../../support/folders.js';
import { until } from '../../support/project.js';
import { listBackends } from '../../support/sandbox.js';
import { Machine, restoreEnvironment } from './support.js';

afterEach(restoreEnvironment);

const makeFileIn = (folder: string) => `mkdir -p ${folder} && echo x > ${folder}/new`;

describe.each(listBackends())('under $name', (backend) => {
  const testIfItWorks = backend.program ? test : test.skip;
  const testOnLinux = process.platform === 'linux' ? testIfItWorks : test.skip;

  testOnLinux('tools that have never run can make their folders, also those that are not on PATH', async () => {
    const machine = new Machine(backend);
    const files = ['pnpm-lock.yaml', 'yarn.lock', 'gradlew', 'mvnw', 'node_modules/.bin/cypress'];
    writeFiles(machine.lane, Object.fromEntries(files.map((file) => [file, ''])));
    process.env.PATH += `:${writeFiles(tempFolder(), { fnm: '', just: '', go: '' })}`;
    process.env.XDG_RUNTIME_DIR = writeFiles(join(machine.home, 'run'), {});
    const folders = [
      ...['~/.cache/ms-playwright', '~/.cache/node/corepack', '~/.config/Cypress', '~/.gradle/caches', '~/go/pkg/mod'],
      ...['~/.m2/repository', '~/.yarn/berry', '~/.local/share/pnpm/.tools', '${npm_config_store_dir:?}'],
      ...['$XDG_RUNTIME_DIR/just', '$XDG_RUNTIME_DIR/fnm_multishells'],
    ];

    expect(await machine.refused(folders.map(makeFileIn))).toEqual([]);
  });

  testIfItWorks('a cache that a setting or a variable has moved can be written', async () => {
    const machine = new Machine(backend);
    writeFiles(machine.home, { '.npmrc': 'cache-min=1\ncache=${HOME}/npm-cache\n' });
    process.env.CYPRESS_CACHE_FOLDER = join(machine.home, 'browsers');

    expect(await machine.refused(['~/npm-cache', '~/browsers'].map(makeFileIn))).toEqual([]);
  });

  testIfItWorks.each(['npm_config_cache', 'CARGO_TARGET_DIR', 'TMPDIR'])(
    '%s is moved when it points into the checkout',
    async (variable) => {
      const machine = new Machine(backend);
      const folder = (process.env[variable] = join(machine.checkout, 'cache'));

      expect(await machine.refused([makeFileIn(`$${variable}`)])).toEqual([]);
      expect(existsSync(folder)).toBe(false);
    },
  );

  testIfItWorks('the home folder and the temporary folder may be symbolic links', async () => {
    const machine = new Machine(backend);
    for (const variable of ['HOME', 'TMPDIR']) {
      const link = join(tempFolder(), 'link');
      symlinkSync(process.env[variable] ?? '', link);
      process.env[variable] = link;
    }
    const allowed = [makeFileIn('~/.cache/tool'), makeFileIn('$TMPDIR'), 'cat ~/.ssh/known_hosts'];
    const refused = ['echo x > ~/photos/one', 'cat ~/.ssh/id_ed25519'];

    expect(await machine.refused([...allowed, ...refused])).toEqual(refused);
  });

  testIfItWorks('the checkout may hold the home folder', async () => {
    const machine = new Machine(backend);
    const refused = ['echo x > $BASE/new', 'echo x > ~/photos/one', 'cat ~/.aws/credentials', 'cat $RUN/journal.jsonl'];
    const commands = [makeFileIn('~/.cache/tool'), 'echo x > file', ...refused];

    expect(await machine.refused(commands, { protect: [machine.base] })).toEqual(refused);
  });

  testOnLinux("shared memory, a terminal and git's included settings work", async () => {
    const machine = new Machine(backend);
    writeFiles(machine.home, { '.gitconfig': '[include]\npath = work/git\n', 'work/git': '[user]\nname = Test\n' });
    const commands = ['rm "$(mktemp -p /dev/shm)"', 'exec 3<> /dev/ptmx', 'git config --global --includes user.name'];

    expect(await machine.refused(commands)).toEqual([]);
  });

  testIfItWorks('git signs in over HTTP once the one line that is advised has been added', async () => {
    const machine = new Machine(backend);
    const server = createServer(({ headers }, response) =>
      response.writeHead(headers.authorization ? 200 : 401, { 'www-authenticate': 'Basic' }).end(),
    ).listen(0, '127.0.0.1');
    await until(() => server.listening);
    const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    writeFiles(machine.home, {
      '.gitconfig': '[credential]\nhelper = store\n',
      '.git-credentials': `http://user:secret@${host}\n`,
      '.config/gh/hosts.yml': '',
    });
    const fetch = `GIT_CONFIG_NOSYSTEM=1 git ls-remote http://${host}/private.git`;
    try {
      const job = machine.job(fetch);
      const advice = explainRefusal(job.sandbox, (await runJob(job)).tail);
      expect(advice).toContain('read = ["~/.git-credentials", "~/.config/gh/hosts.yml"]');

      const read = ['.git-credentials', '.config/gh/hosts.yml'].map((path) => join(machine.home, path));
      expect(await machine.refused([fetch], { widened: { read, write: [] } })).toEqual([]);
    } finally {
      server.close();
    }
  });

  testIfItWorks('a failed sign-in over SSH advises the SSH agent first', () => {
    const { sandbox } = new Machine(backend).job('');

    expect(explainRefusal(sandbox, 'git@example.com: Permission denied (publickey).')).toMatch(/ssh-add.*"~\/\.ssh"/);
  });
});
