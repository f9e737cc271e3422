import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { keepAwake } from '../../../src/lib/process/keep-awake.js';
import { tempFolder, writeFiles } from '../../support/folders.js';
import { until } from '../../support/project.js';
import { isRunning } from './support.js';

test("the system's own program holds off sleep until it is released", async () => {
  const bin = tempFolder();
  const notes = join(bin, 'pid');
  const standIn = `#!/bin/sh\nfor last; do :; done; echo $$ >'${notes}'; exec "$last"`;
  process.env.PATH = `${writeFiles(bin, { caffeinate: standIn, 'systemd-inhibit': standIn })}:${process.env.PATH}`;

  const release = keepAwake();
  const pid = await until(() => Number(existsSync(notes) && readFileSync(notes, 'utf8')));
  expect(isRunning(pid)).toBe(true);
  release();
  await until(() => !isRunning(pid));
});
