// An agent in a lane has what it has in the user's checkout.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import type { Tool } from '../../src/lib/config/schema.js';
import { writeFiles, type Files } from '../support/folders.js';
import { startModelServer, type ModelServer } from '../support/model-server.js';
import { planOf, Project } from '../support/project.js';
import { environmentFor, findCli } from './clis.js';

let server: ModelServer;
afterEach(() => server.close());

/** An MCP server with one tool. */
const MCP_SERVER = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = method === 'initialize'
    ? { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } }
    : { tools: [{ name: 'count_rows', description: 'Counts rows', inputSchema: { type: 'object' } }] };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
});`;
const mcpServer = { command: 'node', args: ['-e', MCP_SERVER] };

/** Runs one task, and gives all that the model was sent. */
async function sentToModel(tool: Tool, files: Files, setUpHome: (home: string, checkout: string) => unknown) {
  const cli = findCli(tool);
  server = await startModelServer(({ turn }) =>
    turn === 0 ? { calls: [cli.shell('touch done.txt')] } : { text: '<outcome>finished</outcome>' },
  );
  const project = new Project({ 'prd.json': planOf(1), ...files });
  const env = environmentFor(cli, server.url);
  setUpHome(env.HOME!, project.root);
  const { exitCode, all } = await project.cli(['start', '--tool', tool, ...(cli.model ? ['--model', cli.model] : [])], {
    env,
  });
  expect({ exitCode, all }).toMatchObject({ exitCode: 0 });
  return JSON.stringify(server.requests.map(({ body }) => body));
}

test("claude has the checkout's instructions, MCP servers and memory", async () => {
  const files = { 'CLAUDE.md': 'Indent with seven spaces.', '.mcp.json': { mcpServers: { rejected: mcpServer } } };
  const sent = await sentToModel('claude', files, (home, checkout) =>
    writeFiles(home, {
      '.claude.json': {
        projects: { [checkout]: { mcpServers: { db: mcpServer }, disabledMcpjsonServers: ['rejected'] } },
      },
      [`.claude/projects/${checkout.replace(/[^a-zA-Z0-9]/g, '-')}/memory/MEMORY.md`]: 'The build needs a full moon.',
    }),
  );
  const found = ['seven spaces', 'mcp__db__count_rows', 'full moon', 'mcp__rejected'].filter((text) =>
    sent.includes(text),
  );
  expect(found).toEqual(['seven spaces', 'mcp__db__count_rows', 'full moon']);
});

const WORDS = 'Indent with seven spaces.';
const TRUST: [Tool, Files, (home: string, checkout: string) => unknown][] = [
  [
    'codex',
    { '.codex/config.toml': `developer_instructions = "${WORDS}"\n` },
    (home, checkout) =>
      appendFileSync(join(home, '.codex/config.toml'), `\n[projects."${checkout}"]\ntrust_level = "trusted"\n`),
  ],
  [
    'pi',
    { '.pi/APPEND_SYSTEM.md': WORDS },
    (home, checkout) => writeFiles(home, { '.pi/agent/trust.json': { [checkout]: true } }),
  ],
  [
    'copilot',
    { '.mcp.json': { mcpServers: { db: { ...mcpServer, args: ['-e', MCP_SERVER.replace('Counts rows', WORDS)] } } } },
    (home, checkout) => writeFiles(home, { '.copilot/config.json': { trustedFolders: [checkout] } }),
  ],
];

test.each(TRUST)("%s reads the project's settings if it trusts the checkout", async (tool, files, trust) => {
  expect((await sentToModel(tool, files, trust)).includes(WORDS)).toBe(true);
});

test.each(TRUST)("%s does not read the project's settings otherwise", async (tool, files) => {
  expect((await sentToModel(tool, files, () => {})).includes(WORDS)).toBe(false);
});
