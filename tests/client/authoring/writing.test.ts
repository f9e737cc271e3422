import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { load } from '../../plan/helpers.js';
import { CLI, planOf, Project } from '../../support/project.js';

const PRD = '# PRD: Due dates\n\n```sh\ntodo overdue\n```\n\nAcceptance criteria:\n\n- It lists them\n';
const PLAN = JSON.stringify(planOf(2, { T2: { dependsOn: ['T1'] } }));

/** An agent that gives these answers in turn, and keeps each prompt as the note `prompt-N`. */
function scripted(project, ...answers) {
  answers.forEach((answer, index) => project.leaveNote(`answer-${index + 1}`, answer));
  const script = 'cd "$NOTES"; echo "$RALPH_ROLE" >> calls; n=$(grep -c "" calls); cat > prompt-$n; cat answer-$n';
  return ['--agent-cmd', script];
}

test('plan new asks, and passes the replies on', async () => {
  const project = new Project({});
  const questions = [
    { question: 'For whom?', choices: ['Staff', 'Customers'] },
    { question: 'When?' },
    { question: 'Why?' },
  ];
  const agent = scripted(project, JSON.stringify(questions), `Here it is.\n<answer>\n${PRD}</answer>`);
  const options = { cwd: project.root, env: project.env, extendEnv: false, input: 'b\nNext week\n' };
  const { stderr, stdout } = await execa(process.execPath, [CLI, 'plan', 'new', 'due $(dates)', ...agent], options);

  expect(stderr).toContain('For whom?\n  A. Staff\n  B. Customers');
  expect(project.note('prompt-2')).toMatch(
    /due \$\(dates\)[^]*answer: Customers[^]*answer: Next week[^]*answer: \(none\)/,
  );
  expect(project.read('tasks/prd-due-dates.md')).toBe(PRD);
  expect(stdout).toContain('plan convert tasks/prd-due-dates.md');
});

test('plan new --yes asks nothing, and leaves an earlier PRD alone', async () => {
  const project = new Project({ 'tasks/prd-due-dates.md': 'Mine' });
  const { exitCode } = await project.cliHere([
    'plan',
    'new',
    'due',
    'dates',
    '--yes',
    ...scripted(project, 'Shall I?', PRD),
  ]);
  expect(exitCode).toBe(0);
  expect(project.calls()).toEqual(['plan', 'plan']);
  expect([project.read('tasks/prd-due-dates.md'), project.read('tasks/prd-due-dates-2.md')]).toEqual(['Mine', PRD]);
});

test('plan convert sends a plan back until it holds', async () => {
  const project = new Project({ 'idea.txt': 'Add due dates' });
  const cyclic = JSON.stringify(planOf(1, { T1: { dependsOn: ['T1'] } }));
  const careless = JSON.stringify({
    ...planOf(2, { T1: { passes: true }, T2: { acceptanceCriteria: [] } }),
    branchName: 'a b',
  });
  const agent = scripted(project, cyclic, careless, `Sure:\n\`\`\`json\n${PLAN}\n\`\`\`\nDone.`);
  const { stdout, exitCode } = await project.cliHere(['plan', 'convert', 'idea.txt', ...agent]);

  expect(exitCode).toBe(0);
  expect(project.note('prompt-1')).toMatch(/^# Convert a PRD[^]*Add due dates/);
  expect(project.note('prompt-2')).toContain('dependency cycle');
  expect(project.note('prompt-3')).toMatch(/No acceptance criteria.*T2[^]*marked done[^]*"branchName" is not/);
  expect(project.read('prd.json')).toBe(`${PLAN}\n`);
  expect(stdout).toContain('0 of 2 tasks done');
});

test('plan convert writes a checklist to a .md file', async () => {
  const project = new Project({ 'idea.txt': 'Add due dates' });
  const checklist = '- [ ] Store them\n  - They are read back\n';
  await project.cliHere(['plan', 'convert', 'idea.txt', '-o', 'plans/TASK.md', ...scripted(project, checklist)]);
  expect(project.note('prompt-1')).toContain('the whole plan, as a checklist');
  expect(project.read('plans/TASK.md')).toBe(checklist);
});

test.each([
  ['echo I cannot', 'no valid answer in 4 tries'],
  ['cat', 'no valid answer in 4 tries'],
  [`echo '${PLAN}'; exit 3`, 'exited with code 3'],
])('plan convert writes nothing for the agent `%s`', async (agent, message) => {
  const project = new Project({ 'idea.txt': 'Add due dates' });
  const { exitCode, stderr } = await project.cliHere(['plan', 'convert', 'idea.txt', '--agent-cmd', agent]);
  expect([exitCode, stderr, project.has('prd.json')]).toEqual([1, expect.stringContaining(message), false]);
});

test.each([
  [['convert', 'idea.txt'], 'prd.json exists already'],
  [['convert', 'missing.md'], 'missing.md is not a file'],
  [['convert', 'empty.md'], 'empty.md is empty'],
  [['convert', 'idea.txt', '-o', 'idea.txt/plan.json'], 'cannot be written'],
  [['new', ' '], 'The idea is empty'],
])('plan %j exits 2 before any agent starts', async (args, message) => {
  const project = new Project({ 'idea.txt': 'Add due dates', 'empty.md': '\n', 'prd.json': 'Mine' });
  const { exitCode, stderr } = await project.cliHere(['plan', ...args, ...scripted(project, PLAN)]);
  expect([exitCode, stderr, project.calls()]).toEqual([2, expect.stringContaining(message), []]);
  expect(project.read('prd.json')).toBe('Mine');
});

test("the ralph skill's examples are plans", async () => {
  const skill = readFileSync('skills/ralph/SKILL.md', 'utf8');
  const example = (language) => new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``).exec(skill)[1];
  expect((await load(example('json'))).tasks).toMatchObject([{ dependsOn: [] }, { dependsOn: ['US-001'] }]);
  expect((await load(example('markdown'), 'TASK.md')).tasks.map((task) => task.stage)).toEqual([1, 2, 2]);
});
