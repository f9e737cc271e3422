import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, jest, test } from '@jest/globals';
import { killTree } from '../../../src/lib/process/kill-tree.js';
import { identify, processTable } from '../../../src/lib/process/table.js';

test('SIGTERM comes first, however long the search for the processes takes', async () => {
  const child = spawn('sleep', ['100']);
  const exit = once(child, 'exit');
  const list = processTable.list.bind(processTable);
  jest.spyOn(processTable, 'list').mockImplementationOnce((since) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100);
    return list(since);
  });
  await killTree({ marker: 'of no process', rootProcess: identify(child.pid) });
  expect(await exit).toEqual([null, 'SIGTERM']);
});
