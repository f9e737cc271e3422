import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from '@jest/globals';
import { envFiles, isDependencyPath, isSecretPath } from '../../src/workspace/path-rules.js';
import { tempFolder, writeFiles } from '../support/folders.js';

const words = (text: string) => text.trim().split(/\s+/);

test('dependencies and caches are told from source folders of the same names', () => {
  const dependencies = words(`
    node_modules/a/index.js web/node_modules .venv/bin/ruff venv/bin/black venv/pyvenv.cfg env/bin/activate.fish
    env/lib/python3.12/site-packages/a.py a/__pycache__/a.pyc .pytest_cache/README.md src/app.egg-info/PKG-INFO
    target/CACHEDIR.TAG target/debug/app target/debug/app.d target/debug/.fingerprint/a/b target/debug/deps/a.rlib
    target/wasm32-unknown-unknown/release/app.wasm`);
  const sources = words(`
    src/env/index.ts env/bin/deploy.sh src/venv/create.py src/target/mod.rs src/target/debug/mod.rs vendor/a.js
    src/build/plan.ts docs/node_modules.md .yarn/releases/yarn.cjs .coveragerc`);
  expect(dependencies.filter((path) => !isDependencyPath(path))).toEqual([]);
  expect(sources.filter(isDependencyPath)).toEqual([]);
});

test('secrets are told from their examples and from code about them', () => {
  const secrets = words('.env a/.env.local prod.env .envrc id_ed25519 tls/server.key privkey.pem credentials.json');
  const harmless = words(
    '.env.example .env.local.sample example.env env.ts .env.d.ts id_rsa.pub ca.pem credentials.ts',
  );
  expect(secrets.filter((path) => !isSecretPath(path))).toEqual([]);
  expect(harmless.filter(isSecretPath)).toEqual([]);
});

test('env files are found in any folder but those of dependencies', () => {
  const paths = words('.env .env.example a/b/c/.env.local node_modules/a/.env tools/.env/pyvenv.cfg src/build/.env');
  const root = writeFiles(tempFolder(), Object.fromEntries(paths.map((path) => [path, 'A=1'])));
  symlinkSync('nowhere', join(root, '.env.broken'));
  symlinkSync('.env.loop', join(root, '.env.loop'));
  const found = envFiles(root, 'a').map((path) => relative(root, path));
  expect(found.sort()).toEqual(['.env', 'a/b/c/.env.local', 'src/build/.env']);
});
