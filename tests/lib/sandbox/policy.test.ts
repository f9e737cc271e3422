// Every test runs under each back end that works on this machine. The home, the checkout and RALPH_HOME all lie in the
// temporary folder, which is the hard case.
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { listStatePaths } from '../../../src/agents/state-paths.js';
import { runJob } from '../../../src/lib/process/job.js';
import { explainRefusal } from '../../../src/lib/sandbox/refusals.js';
import { tempFolder, writeFiles } from '../../support/folders.js';
import { until } from '../../support/project.js';
import { findProcesses } from '../../support/processes.js';
import { Machine, restoreEnvironment } from './support.js';
import { listBackends } from '../../support/sandbox.js';

afterEach(restoreEnvironment);

describe.each(listBackends())('under $name', (backend) => {
  const testIfItWorks = backend.program ? test : test.skip;
  const testUnlessLandlock = backend.name === 'landlock' ? test.skip : testIfItWorks;

  testIfItWorks('the lane, the result folder, the temporary folder and caches can be written', async () => {
    const machine = new Machine(backend);
    const beside = tempFolder();
    const paths = ['new', '$NOTES/result.json', '$TMPDIR/new', `${beside}/new`, '~/.cache/new', '~/.npm/new'];

    expect(await machine.refused(paths.map((path) => `echo x > ${path}`))).toEqual([]);
    expect(existsSync(join(machine.lane, 'new'))).toBe(true);
  });

  testIfItWorks('the checkout, the home folder, the records and other lanes cannot be changed', async () => {
    const machine = new Machine(backend);
    const writes = [
      ...['$CHECKOUT/prd.json', '$CHECKOUT/new', '$CHECKOUT/.git/HEAD', '~/.bashrc', '~/photos/one'],
      ...['$RUN/journal.jsonl', '$RUN/new', '$RUN/lanes/2/file', '$RUN/logs/T1/1.log', '$RALPH_HOME/config.toml'],
    ].map((path) => `echo x >> ${path}`);
    const commands = [...writes, 'rm -rf ~/photos', 'mv $CHECKOUT $CHECKOUT.old', 'mv $BASE $BASE.old'];
    commands.push('ln -s $CHECKOUT/prd.json link; echo x > link', 'ln $CHECKOUT/prd.json hard && echo x > hard');

    expect(await machine.refused(commands)).toEqual(commands);
    expect(readFileSync(join(machine.checkout, 'prd.json'), 'utf8')).toBe('plan');
  });

  testIfItWorks('keys, credentials and records cannot be read, but what ssh and installs need can', async () => {
    const machine = new Machine(backend);
    const hidden = ['~/.ssh/id_ed25519', '~/.aws/credentials', '~/.git-credentials', '$RUN/journal.jsonl'];
    const shown = [
      '~/.ssh/id_ed25519.pub',
      '~/.ssh/known_hosts',
      '~/.npmrc',
      '$RUN/logs/T1/1.log',
      '$CHECKOUT/prd.json',
    ];
    const cat = (path: string) => `cat ${path}`;

    expect(await machine.refused([...hidden, ...shown].map(cat))).toEqual(hidden.map(cat));
  });

  testIfItWorks('credentials that are a symbolic link are hidden too', async () => {
    const machine = new Machine(backend);
    writeFiles(machine.home, { 'dotfiles/kube/config': 'secret' });
    symlinkSync('dotfiles/kube', join(machine.home, '.kube'));
    const commands = ['cat ~/.kube/config', 'cat ~/dotfiles/kube/config'];

    expect(await machine.refused(commands)).toEqual(commands);
  });

  testIfItWorks("a reviewer's lane is read-only", async () => {
    const machine = new Machine(backend);
    const commands = ['cat file', 'echo x > $NOTES/result.json', 'echo x > file'];

    expect(await machine.refused(commands, { write: [machine.notes] })).toEqual(['echo x > file']);
  });

  testIfItWorks("an agent can write its own state, and not another agent's", async () => {
    const machine = new Machine(backend);
    mkdirSync(join(machine.home, '.codex'));
    const agents = listStatePaths({ tool: 'claude' });
    const commands = ['echo x > ~/.claude/history', 'echo x > ~/.codex/history'];

    expect(await machine.refused(commands, { agents })).toEqual(commands.slice(1));
  });

  testUnlessLandlock("an agent's settings and hooks cannot be written, even if there were none", async () => {
    const machine = new Machine(backend);
    const agents = listStatePaths({ tool: 'command', command: 'claude -p' });
    const commands = ['echo x > ~/.claude/settings.json', 'rm ~/.claude/settings.json', 'echo x > ~/.claude/hooks/a'];

    expect(await machine.refused(commands, { agents })).toEqual(commands);
  });

  testUnlessLandlock('nor can the scripts and instructions that the user keeps beside them', async () => {
    const machine = new Machine(backend);
    const added = ['.claude/statusline.sh', '.claude/rules/a.md', '.gemini/GEMINI.md', '.copilot/mcp-config.json'];
    writeFiles(machine.home, Object.fromEntries([...added, '.claude/history.jsonl'].map((path) => [path, ''])));
    const agents = listStatePaths({ tool: 'command', command: './agent' });
    const commands = added.map((path) => `echo x > ~/${path}`);

    expect(await machine.refused([...commands, 'echo x > ~/.claude/history.jsonl'], { agents })).toEqual(commands);
  });

  testUnlessLandlock('a broken link among the settings leaves the others protected', async () => {
    const machine = new Machine(backend);
    symlinkSync('gone', join(writeFiles(join(machine.home, '.claude'), {}), 'CLAUDE.md'));
    const commands = ['mkdir -p ~/.claude/hooks && echo x > ~/.claude/hooks/a'];

    expect(await machine.refused(commands, { agents: listStatePaths({ tool: 'claude' }) })).toEqual(commands);
  });

  testIfItWorks("an agent that signs in through a cloud gets that cloud's credentials", async () => {
    const machine = new Machine(backend);
    const read = ['cat ~/.aws/credentials'];
    expect(await machine.refused(read, { agents: listStatePaths({ tool: 'claude' }) })).toEqual(read);

    process.env.CLAUDE_CODE_USE_BEDROCK = '1';
    expect(await machine.refused(read, { agents: listStatePaths({ tool: 'claude' }) })).toEqual([]);
  });

  testIfItWorks('the user can widen it, but not to the checkout or the records', async () => {
    const machine = new Machine(backend);
    const widened = {
      write: [join(machine.home, 'photos'), join(machine.home, 'new'), join(machine.checkout, '.git'), machine.run],
      read: [join(machine.home, '.aws')],
    };
    const allowed = ['echo x > ~/photos/two', 'echo x > ~/new/one', 'cat ~/.aws/credentials'];
    const refused = ['echo x > ~/.aws/credentials', 'echo x > $CHECKOUT/.git/HEAD', 'echo x > $RUN/journal.jsonl'];

    expect(await machine.refused([...allowed, ...refused], { widened })).toEqual(refused);
  });

  testIfItWorks.each([
    ['echo x > ~/photos/two', 'add write = ["~/photos"] under [sandbox]'],
    ['mkdir ~/.tool', 'add write = ["~/.tool"] under [sandbox]'],
    ['echo x > ~/notes.txt', 'create the file and add write = ["~/notes.txt"]'],
    ['cat ~/.aws/credentials', 'add read = ["~/.aws/credentials"] under [sandbox]'],
    ['echo x > $CHECKOUT/prd.json', 'lies outside the lane'],
  ])('the output of `%s` leads to the line to add', async (script, advice) => {
    const job = new Machine(backend).job(script);
    const { tail } = await runJob(job);

    expect(explainRefusal(job.sandbox, tail)).toContain(advice);
  });

  testIfItWorks('a failure of another kind is not blamed on the sandbox', async () => {
    const job = new Machine(backend).job('cat ~/.aws/missing ~/missing; "$PWD/file"');
    const { tail } = await runJob(job);

    expect([tail.split('\n').length, explainRefusal(job.sandbox, tail)]).toEqual([3, undefined]);
  });

  testIfItWorks('servers outside can be reached, by port and by socket', async () => {
    const machine = new Machine(backend);
    const socket = (process.env.SSH_AUTH_SOCK = join(machine.home, '.ssh', 's'));
    const servers = [{ port: 0, host: '127.0.0.1' }, { path: socket }].map((address) =>
      createServer((_, response) => response.end()).listen(address),
    );
    await until(() => servers.every((server) => server.listening));
    const get = (options: object) => `$NODE -e 'http.get(${JSON.stringify(options)}, () => process.exit())'`;
    const { port } = servers[0]?.address() as AddressInfo;
    try {
      expect(await machine.refused([get({ host: '127.0.0.1', port }), get({ socketPath: socket })])).toEqual([]);
    } finally {
      for (const server of servers) server.close();
    }
  });

  testIfItWorks('input, output and the exit code pass through', async () => {
    const job = new Machine(backend).job('cat /dev/stdin > /dev/stderr; exit 3');

    expect(await runJob({ ...job, input: 'hello\n' })).toMatchObject({ end: 'exited', exitCode: 3, tail: 'hello' });
  });

  testIfItWorks('a missing program is named', async () => {
    const result = await runJob({ ...new Machine(backend).job(''), argv: ['no-such-program'] });

    expect(result).toMatchObject({ exitCode: 127, tail: 'Cannot run no-such-program: it was not found.' });
  });

  testIfItWorks('a command that is killed counts as killed', async () => {
    expect(await runJob(new Machine(backend).job('kill -9 $$'))).toMatchObject({ end: 'killed' });
  });

  testIfItWorks('a command that is stopped has time to clean up', async () => {
    const machine = new Machine(backend);
    const job = machine.job('trap "sleep 0.1; echo > cleaned; exit" TERM; echo > ready; while :; do sleep 0.05; done');
    const stop = new AbortController();
    const result = runJob(job, stop.signal);
    await until(() => existsSync(join(machine.lane, 'ready')));
    stop.abort();

    expect([(await result).end, existsSync(join(machine.lane, 'cleaned'))]).toEqual(['stopped', true]);
  });

  const testOnLinux = process.platform === 'linux' ? testIfItWorks : test.skip;
  testOnLinux('a daemon that leaves its environment, session and parent ends with the command', async () => {
    const machine = new Machine(backend);
    const daemon = `(env -i setsid /bin/sh -c 'trap "" TERM; echo > ready; while :; do /bin/sleep 1; done' $BASE &)`;
    const result = await runJob(machine.job(`${daemon}; until [ -e ready ]; do sleep 0.02; done`));

    expect([result.exitCode, findProcesses(machine.base)]).toEqual([0, []]);
  });

  testUnlessLandlock('a process outside cannot be signalled', async () => {
    const commands = [`kill -0 ${process.pid}`];

    expect(await new Machine(backend).refused(commands)).toEqual(commands);
  });
});
