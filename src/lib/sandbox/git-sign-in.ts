// Lets git sign in from inside a sandbox, for a private dependency, while the files that it signs in with stay hidden.
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { quote } from 'shell-quote';
import { readIfThere } from '../files.js';
import { listPublicSshFiles } from './credentials.js';
import { inHome, listMatching } from './known-paths.js';
import { answerFromNetrc } from './netrc.js';

/** Gives what `git credential fill` prints outside the sandbox for a request. */
export type FillCredential = (request: string) => Promise<string>;

interface Service {
  env: Record<string, string>;
  close(): unknown;
}

/** Runs `action` with the additions to a confined process's environment, which work until it ends. */
export async function withGitSignIn<T>(
  fill: FillCredential,
  action: (env: Record<string, string>) => Promise<T>,
): Promise<T> {
  // The user's own temporary folder may be hidden, or too long a path for a socket.
  const folder = await mkdtemp('/tmp/ralph-sign-in-');
  const services: (Service | undefined)[] = [];
  try {
    services.push(await servePasswords(join(folder, 'git'), fill));
    services.push(await serveSshKeys(join(folder, 'ssh')));
    return await action(Object.fromEntries(services.flatMap((service) => Object.entries(service?.env ?? {}))));
  } finally {
    await Promise.all(services.map((service) => service?.close()));
    await rm(folder, { recursive: true, force: true });
  }
}

/** Git's own `cache` helper asks a socket. Only its questions are passed on, so nothing is stored or erased. */
async function servePasswords(socket: string, fill: FillCredential): Promise<Service> {
  const server = createServer({ allowHalfOpen: true }, (connection) => {
    let request = '';
    connection.on('error', () => connection.destroy());
    connection.on('data', (piece) => (request += piece.toString()));
    connection.on('end', () => {
      const answer = request.startsWith('action=get\n') ? findPassword(request, fill) : Promise.resolve('');
      void answer.catch(() => '').then((text) => connection.end(text));
    });
  });
  await once(server.listen(socket), 'listening');
  // The empty value drops the user's own helpers, which would fail in there.
  const helpers = ['', `cache --socket ${quote([socket])}`];
  const first = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  const env: Service['env'] = { GIT_CONFIG_COUNT: String(first + helpers.length) };
  for (const [index, helper] of helpers.entries()) {
    env[`GIT_CONFIG_KEY_${first + index}`] = 'credential.helper';
    env[`GIT_CONFIG_VALUE_${first + index}`] = helper;
  }
  return { env, close: () => server.close() };
}

const findPassword = (request: string, fill: FillCredential): Promise<string> =>
  fill(request).catch(() => answerFromNetrc(readIfThere(inHome('.netrc'))?.toString() ?? '', request));

/** The agent ends when its input does, so it cannot outlive a worker that is killed. */
const RUN_AGENT = `ssh-add -l >/dev/null 2>&1 && exit
export SSH_ASKPASS=false SSH_ASKPASS_REQUIRE=force
socket=$1; shift
exec ssh-agent -a "$socket" sh -c 'ssh-add -q "$@" </dev/null; echo ready; cat; ssh-agent -k' sh "$@"`;

/** Where the user's SSH agent holds no key, starts one with the keys that need no passphrase. */
async function serveSshKeys(socket: string): Promise<Service | undefined> {
  // A key may have any name, and `ssh-add` passes over a file that holds none.
  const publicFiles = listPublicSshFiles();
  const keys = listMatching(inHome('.ssh'), /^(?!authorized_keys)/).filter((path) => !publicFiles.includes(path));
  if (!keys.length) return undefined;
  const agent = execa('sh', ['-c', RUN_AGENT, 'sh', socket, ...keys], {
    env: process.env,
    extendEnv: false,
    stderr: 'ignore',
    detached: true,
    reject: false,
  });
  const isReady = await Promise.race([once(agent.stdout, 'data').then(() => true), agent.then(() => false)]);
  return isReady ? { env: { SSH_AUTH_SOCK: socket }, close: () => (agent.stdin.end(), agent) } : undefined;
}
