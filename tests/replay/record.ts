// Records what the upgrade tests open: `npx tsx tests/replay/record.ts VERSION`. A release's are never replaced, but
// its histories go when the workflow takes a new name. The version `next` records only the run's histories.
import { readdirSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { writeFiles } from '../support/folders.js';
import { startModelServer } from '../support/model-server.js';
import { ownTemporal } from '../support/own-temporal.js';
import { HONEST, planOf, Project, until } from '../support/project.js';
import { agentThat, CLAUDE_DONE, claudeResult, claudeSays, installClaude } from '../support/scripts.js';
import { withTemporal } from '../support/temporal.js';

const version = process.argv[2];
const overloaded = claudeSays(
  { type: 'assistant', error: 'server_error', message: { model: '<synthetic>', content: [] } },
  claudeResult('API Error: 529', { is_error: true }),
);
const agent = agentThat({
  'T1:1': `mkdir "$NOTES/met" && { ${overloaded}\nexit 1; }; touch broken`,
  'T1:2': `rm broken; ${HONEST}`,
  'T4:*': 'exit 1',
  'plan|review': `${claudeSays(claudeResult('Sound. <verdict>approve</verdict>'))}\nexit`,
});

async function saveHistory(name: string, workflowId: string): Promise<void> {
  const history = await withTemporal((client) => client.workflow.getHandle(workflowId).fetchHistory());
  const json = JSON.stringify(JSON.parse(historyToJSON(history)), (key, value) => (key === 'stackTrace' ? '' : value));
  writeFiles('tests/replay/histories', {
    [`${version}-${name}.json`]: `${json.replaceAll(`@${hostname()}`, '@recorder')}\n`,
  });
}

async function recordRun(parallel: string): Promise<Project> {
  const project = new Project({ 'prd.json': planOf(4, { T2: { ambiguous: true }, T3: { dependsOn: ['T1'] } }) });
  installClaude(project, `${agent}\n${CLAUDE_DONE}`);
  const flags = [
    '--parallel',
    parallel,
    '--attempts',
    '2',
    '--review',
    'result',
    '--check',
    'sleep 0.5; ! test -e broken',
  ];
  const running = project.cli(['start', ...flags]);
  await until(() => project.calls().length);
  await project.cli(['steer', 'Keep it small']);
  await running;
  await saveHistory(`parallel-${parallel}`, (await project.status()).workflowId);
  return project;
}

function saveRecords({ home, root }: Project): void {
  const [id = ''] = readdirSync(join(home, 'runs'));
  for (const name of ['run.json', 'settings.json', 'journal.jsonl']) {
    const text = readFileSync(join(home, 'runs', id, name), 'utf8');
    writeFiles(`tests/replay/fixtures/${version}`, {
      [name]: text.replaceAll(root, '/app').replaceAll(id, 'recorded'),
    });
  }
}

async function recordSession(): Promise<void> {
  const calls = [
    { name: 'write_file', input: { path: 'a.txt', content: 'a' } },
    { name: 'declare_done', input: { summary: 'Done.' } },
  ];
  const model = await startModelServer(({ turn }) => ({ calls: calls.slice(turn, turn + 1) }));
  const flags = [
    '--provider',
    'openai-compatible',
    '--base-url',
    `${model.url}/v1`,
    '--model',
    'scripted',
    '--no-confirm',
  ];
  await new Project({}).cli(['agent', 'Write a.txt', ...flags]);
  await model.close();
  const workflowId = await withTemporal((client) =>
    until(async () => {
      for await (const { workflowId } of client.workflow.list({ query: "WorkflowType = 'session'" })) return workflowId;
    }),
  );
  await saveHistory('session', workflowId);
}

const stopTemporal = await ownTemporal();
try {
  const project = await recordRun('1');
  if (version !== 'next') saveRecords(project);
  await recordRun('4');
  if (version !== 'next') await recordSession();
} finally {
  await stopTemporal();
}
