import { expect, test } from '@jest/globals';
import { HONEST, planOf, Project, until } from '../support/project.js';
import { agentThat, say } from '../support/scripts.js';

const MARKER = '<promise>COMPLETE</promise>';

test('every view tells the same story of a parallel run that needs a person', async () => {
  const project = new Project({ 'prd.json': planOf(4, { T4: { dependsOn: ['T2'] } }) });
  const agent = agentThat({
    'T1:*': `echo '${MARKER}'; ${HONEST}`,
    'T2:*': 'echo "try $RALPH_ATTEMPT" | tee broken',
    'T3:*': say({ outcome: 'question', summary: 'Which database?' }),
  });
  const check = 'if [ -e broken ]; then echo "it is broken"; exit 1; fi';
  const { stdout, exitCode } = await project.startHere(agent, '--parallel', '4', '--attempts', '2', '--check', check);

  expect(exitCode).toBe(1);
  expect(stdout).not.toContain(MARKER);
  expect(stdout).toContain('[T2] │ it is broken');
  const [status, report, logs] = await Promise.all(
    ['status', 'report --md', 'logs T2 --attempt 2'].map(
      async (line) => (await project.cliHere(line.split(' '))).stdout,
    ),
  );
  for (const view of [stdout, status, report]) {
    expect(view).toContain('1 of 4 tasks done, 1 failed, 1 waiting, 1 blocked');
    expect(view).toContain('ralph-temporal retry T2');
    expect(view).toMatch(/Which database\?[^]*ralph-temporal steer "\.\.\." --task T3/);
  }
  for (const view of [stdout, report])
    expect(view).toMatch(/Not ready to merge\.[^]*ralph\/sample is \d commits? ahead of main, and not behind it/);
  expect(report).toContain(
    `| T1 | Task 1 | done | 1 | ${project.git('rev-parse', '--short=8', 'HEAD')} | +1 −0 in 1 file`,
  );
  expect(logs).toMatch(/^── T2, attempt 2, agent.*\ntry 2\n[^]*failed\nit is broken/);
  expect(project.git('show', `${(await project.status()).tasks[1].ref}:broken`)).toBe('try 2');
});

test('a candidate that awaits approval is shown with its diff, and the printed command lands it', async () => {
  const project = new Project({ 'prd.json': planOf(1) });
  const running = project.startHere(HONEST, '--approve-each');
  const [, ...words] = (await until(() => /ralph-temporal approve \S+/.exec(running.output.stdout)))[0].split(' ');
  const seen = running.output.stdout;

  expect(seen).toMatch(/\+\+\+ b\/T1\.txt\n.*\n {2}\+T1\n/);
  expect(seen).not.toContain('progress.txt');
  expect(await project.status()).toMatchObject({ state: 'waiting', tasks: [{ status: 'waiting' }] });
  await project.cliHere(words);
  expect((await running).stdout).toMatch(
    /\[T1\] landed unchecked[^]*\(1 unchecked\)[^]*Ready to merge, with care\.[^]*Read with care: unchecked[^]*<promise>COMPLETE<\/promise>$/,
  );
});

test('--json prints only events, from the start to the ending', async () => {
  const { stdout } = await new Project({ 'prd.json': planOf(1) }).startHere(`echo hello; ${HONEST}`, '--json');
  const events = stdout.split('\n').map((line) => JSON.parse(line));
  expect([events[0].type, events.at(-1).type]).toEqual(['run-started', 'run-ended']);
  expect(events).toContainEqual(expect.objectContaining({ type: 'output', id: 'T1', text: 'hello' }));
});

test('a run goes on when nobody reads its output any more', async () => {
  const project = new Project({ 'prd.json': planOf(2) });
  const running = project.start(`echo hello; ${HONEST}`);
  running.stdout.once('data', () => running.stdout.destroy());
  expect((await running).exitCode).toBe(0);
  expect(project.landed()).toEqual(['T1', 'T2']);
});

test("ui starts the local server, and prints the run's page", async () => {
  const project = new Project({ 'prd.json': planOf(1) }, { ownServer: true });
  try {
    await project.startHere(HONEST);
    await project.cliHere(['server', 'stop']);
    const { stdout } = await project.cliHere(['ui']);
    expect(stdout.endsWith(`/workflows/${(await project.status()).workflowId}`)).toBe(true);
    expect((await fetch(stdout)).status).toBe(200);
  } finally {
    await project.cliHere(['server', 'stop']);
  }
});
