// npm run bench -- [SECTION...] [--peers] [--runs N]. Every agent and model here is a script.
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { ownTemporal } from '../tests/support/own-temporal.js';
import { benchBuiltin } from './builtin.js';
import { benchFleet } from './fleet.js';
import { benchLargeRepository, benchOverhead, benchScale } from './loop.js';
import { raceLongChecks, raceLosses, raceRealRuns, raceWide } from './race/index.js';
import { benchRecovery } from './recovery.js';
import type { Row } from './row.js';
import { benchSandbox } from './sandbox.js';
import { benchViews } from './views.js';

const { values: flags, positionals: asked } = parseArgs({
  options: { peers: { type: 'boolean', default: false }, runs: { type: 'string' } },
  allowPositionals: true,
});

const SECTIONS: Record<string, () => Promise<Row[]>> = {
  real: () => raceRealRuns({ peers: flags.peers, runs: flags.runs ? Number(flags.runs) : undefined }),
  overhead: benchOverhead,
  sandbox: benchSandbox,
  recovery: benchRecovery,
  scale: benchScale,
  large: benchLargeRepository,
  race: raceLongChecks,
  wide: raceWide,
  losses: raceLosses,
  fleet: benchFleet,
  views: benchViews,
  builtin: benchBuiltin,
};

const unknown = asked.find((name) => !(name in SECTIONS));
if (unknown) throw new Error(`There is no section "${unknown}". There are: ${Object.keys(SECTIONS).join(', ')}`);

console.log(`${cpus().length} cores (${cpus()[0]?.model}), Node ${process.version}. The agents are scripted.`);
const stopTemporal = await ownTemporal();
try {
  for (const [section, measure] of Object.entries(SECTIONS)) {
    if (asked.length && !asked.includes(section)) continue;
    console.log(`\n## ${section}\n\n| Measure | Result | Target |\n| --- | --- | --- |`);
    for (const { name, value, target = '', met } of await measure()) {
      console.log(`| ${name} | ${value} | ${target}${met === false ? ': MISSED' : ''} |`);
      if (met === false) process.exitCode = 1;
    }
  }
} finally {
  await stopTemporal();
}
