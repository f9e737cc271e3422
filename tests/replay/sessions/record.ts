// Records a session of the built-in agent that was killed in mid-command, with the build of a release:
// `npx tsx tests/replay/sessions/record.ts VERSION PATH/TO/dist/cli/main.js`. A release's is never replaced.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { writeFiles } from '../../support/folders.js';
import { startModelServer } from '../../support/model-server.js';
import { ownTemporal } from '../../support/own-temporal.js';
import { Project, until } from '../../support/project.js';

const [version, cli = ''] = process.argv.slice(2);
const write = (path: string) => ({ name: 'write_file', input: { path, content: `${path}\n` } });
const run = (command: string) => ({ name: 'run_command', input: { command } });
const replies = [
  { text: 'First a.txt.', calls: [write('a.txt'), run('cat a.txt')] },
  { calls: [run('echo ran >> runs.txt; until test -e stop; do sleep 0.1; done'), write('b.txt')] },
];

const stopTemporal = await ownTemporal();
const model = await startModelServer(({ turn }) => replies[turn] ?? { status: 400 });
try {
  const project = new Project({ 'README.md': 'A sample.\n' });
  const flags = ['--anthropic', '--base-url', `${model.url}/v1`, '--no-confirm'];
  const env = { ...project.env, ANTHROPIC_API_KEY: 'dummy-key' };
  const options = { cwd: project.root, env, extendEnv: false, reject: false };
  const agent = execa(process.execPath, [cli, 'agent', 'Write a.txt and b.txt', ...flags], options);
  await until(() => project.has('runs.txt'));
  agent.kill('SIGKILL');
  await agent;
  project.write({ stop: '' });

  const [id = ''] = readdirSync(join(project.home, 'sessions'));
  for (const name of ['session.json', 'conversation.jsonl']) {
    const text = readFileSync(join(project.home, 'sessions', id, name), 'utf8');
    writeFiles(`tests/replay/sessions/fixtures/${version}`, {
      [name]: text
        .replaceAll(project.root, '/app')
        .replaceAll(id, 'recorded')
        .replaceAll(model.url, 'http://model.invalid'),
    });
  }
} finally {
  await model.close();
  await stopTemporal();
}
