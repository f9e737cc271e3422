// npm run test:agents. Arguments go to jest.
import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa, type Options } from 'execa';
import { cachedBinary, ensureBinary } from '../../src/temporal/dev-server/binary.js';
import { installAgents, SHARED_TEMP } from './install.js';

const NOBODY = 65534;
const TEMPORAL_CACHE = 'node_modules/.cache/ralph-temporal';
const NEEDED = ['package.json', 'jest.config.js', 'tsconfig.json', 'dist', 'assets', 'prompts', 'src', 'tests'];

async function runJest(node: string, options: Options): Promise<void> {
  const args = [
    'node_modules/jest/bin/jest.js',
    ...['--roots=tests/real-agents', '--testPathIgnorePatterns=node_modules', '--verbose', '--runInBand'],
    ...process.argv.slice(2),
  ];
  process.exitCode = (await execa(node, args, { ...options, stdio: 'inherit', reject: false })).exitCode ?? 1;
}

/** Claude Code refuses root. The clone and its Node may be closed to other users, so the tests run on a copy. */
async function runAsNobody(agents: string): Promise<void> {
  const temporal = await ensureBinary({}, join(process.cwd(), TEMPORAL_CACHE));
  const stage = mkdtempSync(join(SHARED_TEMP, 'ralph-'));
  const clone = join(stage, 'clone');
  try {
    mkdirSync(clone);
    await execa('cp', ['-RP', ...NEEDED, realpathSync('node_modules'), clone]);
    mkdirSync(join(clone, TEMPORAL_CACHE), { recursive: true });
    copyFileSync(temporal, cachedBinary(join(clone, TEMPORAL_CACHE)));
    await execa('chown', ['-RP', `${NOBODY}:${NOBODY}`, stage]);

    const node = realpathSync(join(agents, 'node_modules/.bin/node'));
    const env = { PATH: `${dirname(node)}:/usr/bin:/bin`, HOME: stage, TMPDIR: stage, RALPH_TEST_AGENTS: agents };
    await runJest(node, { cwd: clone, uid: NOBODY, gid: NOBODY, env, extendEnv: false });
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}

// Another user has to be able to run what is installed.
process.umask(0o022);
const agents = await installAgents();
if (process.getuid?.() === 0) await runAsNobody(agents);
else await runJest(process.execPath, { env: { RALPH_TEST_AGENTS: agents } });
