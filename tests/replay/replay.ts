import { readdirSync, readFileSync } from 'node:fs';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';

const folder = 'tests/replay/histories';
const histories = readdirSync(folder).map((name) => ({
  workflowId: name,
  history: JSON.parse(readFileSync(`${folder}/${name}`, 'utf8')),
}));

Runtime.install({ logger: new DefaultLogger('ERROR') });
for await (const { workflowId, error } of Worker.runReplayHistories(
  { workflowBundle: { codePath: 'dist/workflows.js' } },
  histories,
)) {
  console.log(`${workflowId}: ${error ?? 'replayed'}`);
}
