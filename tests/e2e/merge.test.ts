import { planOf, Project, until } from '../support/project.js';

/** Holds its caller at a step for as long as the note `hold-STEP` has anything in it. */
const hold = (step: string): string =>
  `while test -s "$NOTES/hold-${step}"; do echo yes > "$NOTES/at-${step}"; sleep 0.1; done`;

test('sync and merge carry on after a kill, and the base moves only to what passed', async () => {
  const project = new Project({ 'prd.json': JSON.stringify(planOf(1)), shared: 'first\n' });
  const agent = `if test $RALPH_TASK_ID = T1; then echo run > shared; else ${hold('agent')}; echo both > shared; fi`;
  expect((await project.startHere(agent, '--check', hold('check'))).exitCode).toBe(0);
  const commitOnMain = (files: Record<string, string>): string => {
    project.git('switch', '-q', 'main');
    project.commit('Meanwhile', files);
    project.git('switch', '-q', '-');
    return project.git('rev-parse', 'main');
  };
  const killAt = async (step: string, command: string): Promise<void> => {
    project.leaveNote(`hold-${step}`);
    const cli = project.cli([command]);
    await until(() => project.note(`at-${step}`));
    cli.kill('SIGKILL');
    await cli;
    project.leaveNote(`hold-${step}`, '');
  };

  const conflicting = commitOnMain({ shared: 'main\n' });
  await killAt('agent', 'sync');
  expect(await project.cliHere(['sync'])).toMatchObject({ exitCode: 0 });
  expect(project.git('rev-parse', 'HEAD^2')).toBe(conflicting);

  const later = commitOnMain({ later: 'x' });
  await killAt('check', 'merge');
  expect(project.git('rev-parse', 'main')).toBe(later);
  expect(await project.cliHere(['merge'])).toMatchObject({ exitCode: 0, all: expect.stringContaining('Merged: main') });
  expect(project.git('rev-parse', 'main^2')).toBe(later);
  expect([project.git('status', '-sb'), project.read('shared')]).toEqual(['## main', 'both\n']);
  expect(project.calls()).toEqual(['implement T1 1', 'implement sync 1']);
}, 120_000);
