import { lstatSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { readRecord, writeRecord } from '../../src/lib/files.js';
import { withLock } from '../../src/lib/lock.js';
import { writeFiles } from '../support/folders.js';

/** Every user can reach it, unlike root's home, and it outlasts a reboot. */
export const SHARED_TEMP = '/var/tmp';

const MANIFEST = {
  private: true,
  dependencies: {
    '@anthropic-ai/claude-code': '2.1.358',
    '@earendil-works/pi-coding-agent': '1.11.0',
    '@github/copilot': '1.0.102',
    '@google/gemini-cli': '0.72.0',
    '@openai/codex': '0.177.4',
    '@qwen-code/qwen-code': '0.35.1',
    'opencode-ai': '1.19.5',
    // Pi does not run on Node 20.
    node: '22.24.0',
  },
  // These scripts put the binaries in place. No other package's script is run.
  allowScripts: { '@anthropic-ai/claude-code': true, 'opencode-ai': true, node: true },
};

/** Installs the pinned CLIs once, and returns their folder. */
export async function installAgents(): Promise<string> {
  const folder = join(SHARED_TEMP, `ralph-temporal-agents-${process.getuid?.()}`);
  mkdirSync(folder, { recursive: true });
  if (lstatSync(folder).uid !== process.getuid?.()) throw new Error(`${folder} belongs to another user. Remove it.`);

  await withLock(join(folder, 'lock'), async () => {
    const stamp = join(folder, 'node_modules', 'installed.json');
    if (JSON.stringify(readRecord(stamp)) === JSON.stringify(MANIFEST)) return;
    console.log(`Installing the agent CLIs into ${folder}`);
    rmSync(join(folder, 'node_modules'), { recursive: true, force: true });
    writeFiles(folder, { 'package.json': MANIFEST });
    const npm = (...args: string[]) =>
      execa('npm', [...args, '--prefix', folder, '--loglevel=error'], { cwd: folder, stdio: 'inherit' });
    await npm('install', '--ignore-scripts', '--no-package-lock', '--no-audit', '--no-fund');
    await npm('rebuild', ...Object.keys(MANIFEST.allowScripts));
    writeRecord(stamp, MANIFEST);
  });
  return folder;
}
