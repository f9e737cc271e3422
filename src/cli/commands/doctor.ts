import type { Command } from 'commander';
import { addAgentFlags, addRuleFlags, addStartFlags, readSettingFlags } from '../flags.js';

const TONES = { ok: 'good', note: 'warning', problem: 'bad' } as const;

export function registerDoctor(program: Command): void {
  const doctor = program
    .command('doctor')
    .description('try git, Temporal, the agents, the set-up, the checks and a commit; exits 2 if a run could not start')
    .argument('[plan]', 'as for start');
  addStartFlags(addRuleFlags(addAgentFlags(doctor)))
    .option('--json', 'print the findings as JSON')
    .action(async (plan: string | undefined, { json, ...flags }: Record<string, unknown>) => {
      const { diagnose } = await import('../../client/doctor.js');
      const { paint, print, safe, safeJson, untilUnwanted } = await import('../render/output.js');
      const findings = await diagnose(process.cwd(), { plan, flags: readSettingFlags(flags), signal: untilUnwanted() });
      const ok = findings.every(({ state }) => state !== 'problem');
      const lines = findings.map(({ subject, state, detail }) => {
        const indented = safe(detail).replaceAll('\n', `\n${' '.repeat(19)}`);
        return `${paint(TONES[state], state.padEnd(9))}${subject.padEnd(10)}${indented}`;
      });
      print(json ? [safeJson({ ok, findings }, 2)] : lines);
      if (!ok) process.exitCode = 2;
    });
}
