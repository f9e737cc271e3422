// npm runs this after `npm ci`, before `npm pack`, and in its own clone when it installs from a git URL.
// It is JavaScript because a global install has not installed the tools that would run TypeScript.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const { env } = process;
const npm = (...args) => execFileSync('npm', [...args, '--global=false', '--location=project'], { stdio: 'inherit' });

// To prepare its clone, npm runs `npm install` there with the user's `--global`. That puts a link to the clone, which
// is about to be deleted, where the package is to be unpacked. The `bundleDependencies` in package.json make npm unpack
// this package before its dependencies, so that none of them is being written there meanwhile.
if (env._PACOTE_NO_PREPARE_) {
  const target = join(env.npm_config_global_prefix, 'lib/node_modules', env.npm_package_name);
  if (existsSync(target) && realpathSync(target) === process.cwd()) {
    unlinkSync(target);
    mkdirSync(target);
  }
}

if (!existsSync('node_modules/tsx')) npm('ci', '--include=dev', '--ignore-scripts');
npm('run', 'build');
