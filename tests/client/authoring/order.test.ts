import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { orderPlan } from '../../../src/client/authoring/order.js';
import { tempFolder, writeFiles } from '../../support/folders.js';
import { planOf, Project } from '../../support/project.js';

const ANSWER = '{"dependsOn": {"1": [], "2": ["1"], "3": ["1"]}}';
const answering = async () => ANSWER;
const neverAsked = () => Promise.reject(new Error('The agent was asked.'));

test.each([
  [
    'a.json',
    '\ufeff[{"id": 1, "title": "A"}, // first\r\n {"id": 2, "title": "B", "depends_on": [ ]}, {"id": 3, "title": "C"}]',
    '\ufeff[{"id": 1, "title": "A", "depends_on": []}, // first\r\n {"id": 2, "title": "B", "depends_on": [1]}, {"id": 3, "title": "C", "depends_on": [1]}]',
  ],
  [
    'a.yaml',
    '- title: A, first\n  dependsOn: []\n- title: B\n  dependsOn:\n- title: C # last\n',
    '- title: A, first\n  dependsOn: []\n- title: B\n  dependsOn: ["A, first"]\n- title: C # last\n  dependsOn: ["A, first"]\n',
  ],
  [
    'tasks.json',
    '{"master": {"tasks": [{"id": 1, "title": "A", "dependencies": []}, {"id": 2, "title": "B", "dependencies": []}, {"id": 3, "title": "C", "dependencies": [2]}]}}',
    '{"master": {"tasks": [{"id": 1, "title": "A", "dependencies": []}, {"id": 2, "title": "B", "dependencies": [1]}, {"id": 3, "title": "C", "dependencies": [2]}]}}',
  ],
  [
    'a.md',
    '## Task 1: A\n- [ ] a\n## Task 2: B\n\n- [ ] b\n',
    '## Task 1: A\n\nDepends on: none\n\n- [ ] a\n## Task 2: B\n\nDepends on: Task 1\n\n- [ ] b\n',
  ],
])('writes the order into %s, and changes nothing else', async (name, before, after) => {
  const path = join(writeFiles(tempFolder(), { [name]: before }), name);
  await orderPlan(path, answering);
  expect(readFileSync(path, 'utf8')).toBe(after);
});

test.each([
  [{ '1.spec.md': '# A', '2.spec.md': '# B' }, '2.spec.md', '---\ndependsOn: ["1"]\n---\n# B'],
  [
    { 't-1.md': '---\nid: 1\ntitle: A\n---\n', 't-2.md': '---\nid: 2\ntitle: B\ndependencies: []\n---\n' },
    't-2.md',
    '---\nid: 2\ntitle: B\ndependencies: [1]\n---\n',
  ],
])('writes the order into the files of %j', async (files, name, after) => {
  const folder = writeFiles(join(tempFolder(), 'tasks'), files);
  await orderPlan(folder, answering);
  expect(readFileSync(join(folder, name), 'utf8')).toBe(after);
});

test('says why a checklist cannot hold an order, before an agent is paid', async () => {
  const path = join(writeFiles(tempFolder(), { 'a.md': '- [ ] A\n- [ ] B' }), 'a.md');
  await expect(orderPlan(path, neverAsked)).rejects.toThrow('no place for dependencies');
});

test('writes nothing for an unusable answer, or over an edit that was made meanwhile', async () => {
  const [before, edited] = ['- title: A\n- title: B\n', '- title: B\n- title: A\n'];
  const path = join(writeFiles(tempFolder(), { 'a.yaml': before }), 'a.yaml');
  await expect(orderPlan(path, async () => 'Hard to say.')).rejects.toThrow('no usable order');
  expect(readFileSync(path, 'utf8')).toBe(before);
  await expect(orderPlan(path, async () => (writeFileSync(path, edited), ANSWER))).rejects.toThrow('changed meanwhile');
  expect(readFileSync(path, 'utf8')).toBe(edited);
});

test('plan order takes the answer from the result file, and reports the width', async () => {
  const project = new Project({ 'prd.json': planOf(3) });
  const agent = `test "$RALPH_ROLE" = plan && echo '{"dependsOn": {"T2": ["T1"], "T3": ["T1"]}}' > "$RALPH_RESULT"; echo Done.`;
  const { all } = await project.cliHere(['plan', 'order', 'prd.json', '--agent-cmd', agent]);
  expect(all).toMatch(/T3 needs T1\n\nUp to 2 tasks can run at once.\n.*start --parallel 2 prd.json/);
});
