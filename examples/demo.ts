// Runs the real product on the to-do plan, in a temporary repository. Arguments are passed on to `start`.
import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { quote } from 'shell-quote';
import { Git } from '../src/workspace/git/git.js';

const beside = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const cli = beside('../dist/cli/main.js');

const args = process.argv.slice(2);
const isScripted = !args.some((arg) => /^--(tool|agent-cmd)(=|$)/.test(arg));
if (isScripted) args.push('--agent-cmd', quote([process.execPath, beside('scripted-agent.js')]));

const cwd = mkdtempSync(join(tmpdir(), 'ralph-demo-'));
cpSync(beside('todo'), cwd, { recursive: true });
const git = new Git(cwd);
await git.run(['init', '-q', '-b', 'main']);
await git.run(['config', 'user.name', 'Demo']);
await git.run(['config', 'user.email', 'demo@example.com']);
await git.run(['config', 'commit.gpgSign', 'false']);
await git.run(['add', '-A']);
await git.run(['commit', '-qm', 'Plan a to-do app']);

console.log(`Building a to-do app in ${cwd}`);
if (isScripted) {
  console.log('The agent is a script, not a model. Its first try at US-003 has a bug, which the checks should catch.');
  console.log('For a real agent: npm run demo -- --tool claude');
}
console.log();

// Ctrl-C reaches `start` too, which needs a moment to end the agent.
process.on('SIGINT', () => {});
const run = await execa(process.execPath, [cli, 'start', 'prd.json', ...args], {
  cwd,
  // The script needs no sandbox. A real agent is held to the usual rule.
  env: isScripted ? { RALPH_SANDBOX: process.env.RALPH_SANDBOX ?? 'optional' } : {},
  stdio: 'inherit',
  reject: false,
});
process.exitCode = run.exitCode ?? 1;

const status = await execa(process.execPath, [cli, 'status', '--json'], { cwd, reject: false });
// There is no status when `start` refused to begin, and it has said why.
if (run.exitCode !== 2 && status.stdout) {
  const { uiUrl } = JSON.parse(status.stdout) as { uiUrl?: string | null };
  console.log(`\nThe commits in ${cwd}:\n${await git.run(['log', '--reverse', '--format=  %h %s'])}`);
  if (uiUrl) console.log(`\nThe run in Temporal's Web UI: ${uiUrl}`);
}
