// npm run test:builds. Real package managers fetch a dependency and build, in a sandbox and with an empty home folder.
import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { runJob } from '../../src/lib/process/job.js';
import { Machine, restoreEnvironment } from '../lib/sandbox/support.js';
import { writeFiles, type Files } from '../support/folders.js';
import { listBackends } from '../support/sandbox.js';

const TIMEOUT_MS = 300_000;
const PNPM = 'npx --yes pnpm@10.34.11';
const ownHome = homedir();
/** How this machine reaches npm's registry, and where rustup has its toolchains. */
const ownEnv = {
  npm_config_userconfig: join(ownHome, '.npmrc'),
  RUSTUP_HOME: join(ownHome, '.rustup'),
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => /_proxy$|_registry|cert|_ca_|cainfo|^rustup_/i.test(name)),
  ),
};

const NODE_PROJECT = {
  'package.json': { dependencies: { ms: '2.1.3' }, scripts: { test: `node -p "'built ' + require('ms')('1s')"` } },
};

const crate = (name: string) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;

const BUILDS: { tool: string; files: Files; script: string; cache: string }[] = [
  { tool: 'npm', files: NODE_PROJECT, script: 'npm install && npm ci && npm test', cache: '.npm/_cacache' },
  {
    tool: 'pnpm',
    files: { ...NODE_PROJECT, 'pnpm-lock.yaml': "lockfileVersion: '9.0'\n" },
    script: `${PNPM} install --no-frozen-lockfile && ${PNPM} test`,
    cache: process.platform === 'darwin' ? 'Library/pnpm/store' : '.local/share/pnpm/store',
  },
  {
    tool: 'Cargo',
    // Its dependency is a git repository on this machine, so it needs no registry.
    files: {
      'library/Cargo.toml': crate('library'),
      'library/src/lib.rs': 'pub const ANSWER: u32 = 1000;\n',
      'app/Cargo.toml': crate('app'),
      'app/src/main.rs': 'fn main() { println!("built {}", library::ANSWER); }\n',
    },
    script: `cd library && git init -q && git add -A && git -c user.name=Test -c user.email=test@example.com commit -qm Begin &&
      cd ../app && cargo add --git "file://$OLDPWD" library && cargo run`,
    cache: '.cargo/git',
  },
];

afterEach(restoreEnvironment);

describe.each(listBackends())('under $name', (backend) => {
  (backend.program ? test : test.skip).each(BUILDS)(
    '$tool fetches, builds and fills the cache in the home folder',
    async ({ files, script, cache }) => {
      const machine = new Machine(backend);
      Object.assign(process.env, ownEnv);
      writeFiles(machine.lane, files);
      const result = await runJob({ ...machine.job(script), timeoutMs: TIMEOUT_MS });

      expect(result).toMatchObject({ exitCode: 0, tail: expect.stringContaining('built 1000') });
      expect(readdirSync(join(machine.home, cache))).not.toEqual([]);
    },
    TIMEOUT_MS,
  );
});
