import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { execaSync } from 'execa';
import { findProgram } from '../../src/lib/find-program.js';
import { digest } from '../../src/lib/text.js';
import { cachedBinary, findBinary } from '../../src/temporal/dev-server/binary.js';
import { CLI_VERSION } from '../../src/temporal/dev-server/version.js';
import { installBinary } from '../../src/temporal/dev-server/install.js';
import { tempFolder, writeFiles } from '../support/folders.js';

const program = (says: string) => `#!/bin/sh\necho ${says}\n`;
const archive = execaSync('tar', ['-czf', '-', 'temporal'], {
  cwd: writeFiles(tempFolder(), { temporal: program('downloaded') }),
  encoding: 'buffer',
}).stdout;
const tools = Object.fromEntries(
  ['tar', 'gzip', 'mkdir', 'cp'].map((name) => [name, `#!/bin/sh\nexec '${findProgram(name)}' "$@"`]),
);

let bin: string;
let site: string;
let requests: string[];
let reply: { status: number; body: Uint8Array };
const downloads = createServer((request, response) => {
  requests.push(request.url!);
  response.writeHead(reply.status).end(reply.body);
});
const install = () =>
  installBinary(cachedBinary(), { url: `${site}/cli.tar.gz`, sha256: digest(Buffer.from(archive), 64) });

beforeEach(async () => {
  process.env.RALPH_HOME = tempFolder();
  process.env.PATH = bin = writeFiles(tempFolder(), tools);
  jest.spyOn(console, 'error').mockImplementation(() => {});
  requests = [];
  reply = { status: 200, body: archive };
  await once(downloads.listen(0, '127.0.0.1'), 'listening');
  site = `http://127.0.0.1:${(downloads.address() as AddressInfo).port}`;
});
afterEach(() => void downloads.close().closeAllConnections());

test('the setting comes before PATH, and PATH before the cache', async () => {
  expect(findBinary({})).toBeUndefined();
  await install();
  expect(findBinary({})).toBe(cachedBinary());
  writeFiles(bin, { temporal: program('path'), other: program('setting') });
  expect(findBinary({})).toBe(join(bin, 'temporal'));
  expect(findBinary({ temporal_path: join(bin, 'other') })).toBe(join(bin, 'other'));
  expect(() => findBinary({ temporal_path: bin })).toThrow(`temporal_path: ${bin} is not a program.`);
});

test('a CLI on PATH that is too old is passed over', async () => {
  writeFiles(bin, { temporal: '#!/bin/sh\necho "Error: unknown flag: $1" >&2; exit 1' });
  expect(findBinary({})).toBeUndefined();
  await install();
  expect(findBinary({})).toBe(cachedBinary());
});

test('conda-forge comes before the download', async () => {
  writeFiles(bin, {
    built: program('conda'),
    mamba: `#!/bin/sh\necho "$@" > ${bin}/args; mkdir -p "$5/bin"; cp ${bin}/built "$5/bin/temporal"`,
  });
  expect(readFileSync(await install(), 'utf8')).toBe(program('conda'));
  expect(readFileSync(join(bin, 'args'), 'utf8')).toContain(
    `--override-channels --channel conda-forge temporalio-cli=${CLI_VERSION}`,
  );
  expect(requests).toEqual([]);
});

test('concurrent installs download once, past what a killed one left', async () => {
  writeFiles(`${cachedBinary()}.partial`, { temporal: 'half' });
  await Promise.all([install(), install()]);
  expect(readFileSync(cachedBinary(), 'utf8')).toBe(program('downloaded'));
  expect(requests).toEqual(['/cli.tar.gz']);
});

test.each([
  [{ status: 503, body: archive }, 'HTTP 503'],
  [{ status: 200, body: archive.subarray(0, 60) }, 'checksum'],
])('when every source fails, each cause is named and nothing is installed: %#', async (failure, cause) => {
  writeFiles(bin, { conda: '#!/bin/sh\necho no such package >&2; exit 1' });
  reply = failure;
  await expect(install()).rejects.toThrow(new RegExp(`conda: no such package\n.*${cause}.*\nInstall it`));
  expect(existsSync(cachedBinary())).toBe(false);
});
