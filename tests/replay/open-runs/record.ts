// Records a run that a release left in mid-attempt: `npx tsx tests/replay/open-runs/record.ts VERSION ITS_MAIN_JS`.
// T1 has landed, T2 has asked a question, T3 is half done in its lane, and T4 has met a usage limit.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { writeFiles } from '../../support/folders.js';
import { ownTemporal } from '../../support/own-temporal.js';
import { planOf, Project, until } from '../../support/project.js';
import {
  agentThat,
  CLAUDE_DONE,
  claudeResult,
  claudeSays,
  installClaude,
  say,
  waitFor,
} from '../../support/scripts.js';
import { readImage } from './folder-image.js';

const [version, main = ''] = process.argv.slice(2);
const limit = claudeSays(
  { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 'RESET' } },
  { type: 'assistant', error: 'rate_limit', message: { model: '<synthetic>', content: [] } },
  claudeResult("You've hit your 5-hour limit", { is_error: true }),
).replace('"RESET"', '$(($(date +%s) + 3600))');
const agent = agentThat({
  'T2:*': say({ outcome: 'question', summary: 'Which database?' }),
  'T3:*': `echo half > half.txt; echo $PPID $$ > "$NOTES/working"; sleep 500`,
  'T4:*': `${waitFor('working')}\n${limit}\nexit 1`,
});

const stopTemporal = await ownTemporal();
try {
  const afterFirst = { dependsOn: ['T1'] };
  const project = new Project({ 'prd.json': planOf(4, { T2: afterFirst, T3: afterFirst, T4: afterFirst }) });
  const { root, home, notes, env } = project;
  installClaude(project, `${agent}\n${CLAUDE_DONE}`);
  const flags = ['--tool', 'claude', '--parallel', '3', '--check', 'test -e T1.txt', '--budget', '5'];
  const running = execa(process.execPath, [main, 'start', ...flags], {
    cwd: root,
    env,
    extendEnv: false,
    reject: false,
  });
  await until(() => project.note('working'));
  const [id = ''] = readdirSync(join(home, 'runs'));
  const journal = () => project.note(`ralph-home/runs/${id}/journal.jsonl`);
  await until(() => ['"asked"', '"held"', '"landed"'].every((type) => journal().includes(type)));

  // As in a power cut, nothing gets to record its end.
  running.kill('SIGKILL');
  const [supervisor, script] = project.note('working').split(' ').map(Number);
  for (const pid of [supervisor!, -script!]) process.kill(pid, 'SIGKILL');
  await running;
  const images = { root: readImage(root, /\.sample$/), home: readImage(home, /\.sample$|^(?!runs\/)/) };
  const json = JSON.stringify({ id, ...images }, null, 2).replace(/@[\da-f-]{36}/g, '@earlier-boot');
  writeFiles('tests/replay/open-runs/fixtures', {
    [`${version}.json`]: `${json.replaceAll(root, '<root>').replaceAll(notes, '<notes>')}\n`,
  });
} finally {
  await stopTemporal();
}
