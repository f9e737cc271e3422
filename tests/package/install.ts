// npm run test:install: installs the committed tree globally, from a tarball and from a git URL, and runs a plan with each.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { execa } from 'execa';
import { tempFolder } from '../support/folders.js';
import { ownTemporal } from '../support/own-temporal.js';
import { HONEST, planOf, Project } from '../support/project.js';

const stopTemporal = await ownTemporal();
try {
  const packed = tempFolder();
  const tarball =
    (await execa('npm', ['pack', '--silent', '--pack-destination', packed])).stdout.split('\n').at(-1) ?? '';
  for (const source of [join(packed, tarball), `git+file://${process.cwd()}`]) {
    const prefix = tempFolder();
    await execa('npm', ['install', '--global', '--prefix', prefix, '--no-audit', '--no-fund', source], { cwd: prefix });
    const project = new Project({ 'prd.json': planOf(2) });
    const options = { cwd: project.root, env: project.env, extendEnv: false };
    await execa(join(prefix, 'bin/ralph-temporal'), ['start', '--agent-cmd', HONEST], options);
    assert.deepEqual(project.landed(), ['T1', 'T2']);
    console.log(`Installed from ${source}, and ran a plan.`);
  }
} finally {
  await stopTemporal();
}
