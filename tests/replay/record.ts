// Records histories for the replay test: `npx tsx tests/replay/record.ts NAME`. Those of a release are never replaced.
import { mkdirSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { ownTemporal } from '../support/own-temporal.js';
import { HONEST, planOf, Project, until } from '../support/project.js';
import { agentThat, CLAUDE_DONE, claudeResult, claudeSays, installClaude } from '../support/scripts.js';
import { withTemporal } from '../support/temporal.js';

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

const stopTemporal = await ownTemporal();
mkdirSync('tests/replay/histories', { recursive: true });
for (const parallel of ['1', '4']) {
  const project = new Project({ 'prd.json': planOf(4, { T2: { ambiguous: true }, T3: { dependsOn: ['T1'] } }) });
  installClaude(project, `${agent}\n${CLAUDE_DONE}`);
  const running = project.cli([
    'start',
    '--parallel',
    parallel,
    '--attempts',
    '2',
    '--review',
    'result',
    '--check',
    'sleep 0.5; ! test -e broken',
  ]);
  await until(() => project.calls().length);
  await project.cli(['steer', 'Keep it small']);
  await running;
  const { workflowId } = await project.status();
  const history = await withTemporal((client) => client.workflow.getHandle(workflowId).fetchHistory());
  const compact = JSON.stringify(JSON.parse(historyToJSON(history))).replaceAll(hostname(), 'recorder');
  writeFileSync(`tests/replay/histories/${process.argv[2]}-parallel-${parallel}.json`, `${compact}\n`);
  console.log(`Recorded ${workflowId}, whose records are in ${project.home}`);
}
await stopTemporal();
