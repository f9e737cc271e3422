import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { tempFolder } from '../../support/folders.js';
import { commit, repository } from '../support.js';
import { lanesOf, read, run } from './support.js';

const BIG = 'x'.repeat(40_000);
const project = () => repository({ '.gitignore': 'node_modules', 'package.json': { dependencies: { pad: '1' } } });
/** A set-up that installs one package by running `script` in its folder. */
const installing = (script: string) => ({
  setup: `[ -e node_modules ] || { mkdir -p node_modules/pad; cd node_modules/pad; ${script}; }`,
});

async function twoAgentLanes(script: string) {
  const { pool, prepare, head } = await lanesOf(project(), installing(script));
  return [await prepare(pool.take(head())), await prepare(pool.take(head()))];
}

test("an agent that edits a package's code in place changes it in no other lane", async () => {
  const [first, second] = await twoAgentLanes(`printf ${BIG} > big.js`);
  await run(first, 'echo patched >> node_modules/pad/big.js');
  expect(read(second.root, 'node_modules/pad/big.js')).toBe(BIG);
});

test("agents' lanes hold a package's binaries once, on a disk that cannot share blocks", async () => {
  const lanes = await twoAgentLanes('head -c 40000 /dev/zero > addon.node');
  const copies = new Set(lanes.map(({ root }) => statSync(join(root, 'node_modules/pad/addon.node')).ino));
  const clone = 'cp --reflink=always package.json clone 2>/dev/null && echo 2 || echo 1';
  expect(copies.size).toBe(process.platform === 'darwin' ? 2 : Number(await run(lanes[0], clone)));
});

test("a file that was linked to a package manager's store does not follow later edits there", async () => {
  const stored = join(tempFolder(), 'index.js');
  const { check } = await lanesOf(project(), installing(`printf whole > '${stored}'; ln '${stored}' index.js`));
  await check(`printf edited > '${stored}'; rm node_modules/pad/index.js`);
  expect(await check('cat node_modules/pad/index.js')).toBe('whole');
});

test('an agent that starts beside a check builds no third lane for the install', async () => {
  const { pool, prepare, check, head, home } = await lanesOf(project(), installing('touch index.js'));
  await Promise.all([prepare(pool.take(head())), check('true')]);
  expect(readdirSync(home).filter((name) => /^\d/.test(name))).toEqual(['1-agents', '2-checks']);
});

test("an earlier commit's build cache does not become part of an install", async () => {
  const checkout = repository({ 'Cargo.toml': '', 'package.json': { name: 'before' } });
  const { pool, prepare, check, head } = await lanesOf(checkout, { setup: 'npm install --no-package-lock' });
  await check('mkdir -p target/debug/deps; touch target/debug/deps/old.rlib');
  commit(checkout, { 'package.json': { name: 'after', dependencies: { pad: 'file:pad' } }, 'pad/package.json': {} });
  expect(await check('ls node_modules target/debug/deps')).toMatch(/pad[^]*old\.rlib/);
  expect(readdirSync((await prepare(pool.take(head()))).root)).not.toContain('target');
});
