import type { Command } from 'commander';

const TONES = { ok: 'good', note: 'warning', problem: 'bad' } as const;

export function registerDoctor(program: Command): void {
  program
    .command('doctor')
    .description('check git, Temporal, the agents and the checks; exits 2 if a run could not start')
    .option('--json', 'print the findings as JSON')
    .action(async ({ json }: { json?: boolean }) => {
      const { diagnose } = await import('../../client/doctor.js');
      const { paint, print, safe, safeJson } = await import('../render/output.js');
      const findings = await diagnose(process.cwd());
      const ok = findings.every(({ state }) => state !== 'problem');
      const lines = findings.map(({ subject, state, detail }) => {
        const indented = safe(detail).replaceAll('\n', `\n${' '.repeat(19)}`);
        return `${paint(TONES[state], state.padEnd(9))}${subject.padEnd(10)}${indented}`;
      });
      print(json ? [safeJson({ ok, findings }, 2)] : lines);
      if (!ok) process.exitCode = 2;
    });
}
