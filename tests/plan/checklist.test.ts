import { expect, test } from '@jest/globals';
import { load, ticked } from './helpers.js';

const tasksOf = async (...lines) => (await load(lines.join('\n'), 'TASK.md')).tasks;

test('a leaf box is a task, with its details', async () => {
  const plan = await load(
    '---\nowner: x\n---\n# Shop\n\n- [ ] Cart\n  - [x] Add\n  - [ ] Remove\n    - Asks first\n',
    'TASK.md',
  );
  expect(plan.name).toBe('Shop');
  expect(plan.tasks).toMatchObject([
    { id: '1', title: 'Add', done: true, line: 7 },
    { id: '2', title: 'Remove', done: false, line: 8, criteria: ['Asks first'] },
  ]);
});

test.each([
  ['* [X] A', { title: 'A', done: true }],
  ['1. [ ] A', { title: 'A', done: false }],
  ['> + [x]A', { title: 'A', done: true }],
  ['- [-] A', { title: 'A', done: false }],
  ['- [] A', { title: 'A', done: false }],
  ['-\u00a0[\u00a0]\u00a0A', { title: 'A', done: false }],
  ['- [ ]* 2.4 A', { id: '2.4', title: 'A', optional: true }],
  ['- [ ] *A* b', { title: '*A* b', optional: false }],
  ['- [ ] T012 [P] [US1] A', { id: 'T012', title: '[US1] A' }],
  ['- [ ] **US-3**: A', { id: 'US-3', title: 'A' }],
  ['- [ ] UTF-8 support', { id: '1', title: 'UTF-8 support' }],
  ['- [ ][US1] A', { id: 'US1', title: 'A', done: false }],
  ['- [ ](Optional) A', { title: '(Optional) A', done: false }],
  ['- **[ ] A**', { title: '**A**', done: false }],
  ['- [ ]**A**', { title: '**A**', done: false }],
  ['- [ ] 404 page', { id: '1', title: '404 page' }],
])('reads %j', async (line, expected) => {
  expect(await tasksOf(line)).toMatchObject([expected]);
});

test('look-alikes are not tasks', async () => {
  const fence = '```\n<<<<<<< HEAD\n- [ ] fenced\n```';
  const others = [
    '<!--\n- [ ] hidden\n-->',
    '    - [ ] code',
    '# - [ ] heading',
    '- [P] legend',
    '- [x](link)',
    '- [X](https://example.com) profile',
    '- [x][1] and more',
    '- [][]string',
    '- **[x]** means done',
    '- [2026-01-29] note',
    '- [ ]',
  ];
  expect(await tasksOf([fence, ...others, '- [ ] Real'].join('\n\n'))).toMatchObject([{ title: 'Real' }]);
});

test.each([
  ['# Notes\n- plain', 'TASK.md: no task list found'],
  ['- [ ] A\n<<<<<<< HEAD\n- [ ] B', 'TASK.md:2: a git conflict marker'],
  ['- [ ] A\n-[ ] B', 'TASK.md:2: this box is not a list item'],
  ['\u001b[32m- [ ] A\u001b[0m\n- [ ] B', 'TASK.md:1: this box is not a list item'],
  ['- [ ] A\0', 'this is not text'],
])('refuses %j', async (text, message) => {
  await expect(tasksOf(text)).rejects.toThrow(message);
});

test.each(['- [ ][US1] A', '- [ ](Optional) A', '- **[ ] A**'])('%j is the same task once ticked', async (line) => {
  const [task] = await tasksOf(line);
  expect(await tasksOf(await ticked(line, 'TASK.md', 0))).toEqual([{ ...task, done: true }]);
});

test('a parent is ticked with its last required child', async () => {
  const text = '- [ ] All\n  - [-] Part\n    - [ ] A\n    - [ ] B\n    - [ ]* C\n- [ ] Other\n';
  expect(await ticked(text, 'TASK.md', 1)).toBe(text.replace('[ ] B', '[x] B'));
  expect(await ticked(text, 'TASK.md', 1, 0)).toBe(
    '- [x] All\n  - [x] Part\n    - [x] A\n    - [x] B\n    - [ ]* C\n- [ ] Other\n',
  );
});

test('a parent whose children are all optional is a task of its own', async () => {
  expect(await tasksOf('- [ ] Build', '  - [ ]* Test')).toMatchObject([
    { title: 'Build', optional: false },
    { optional: true },
  ]);
});

test('neighbours marked [P] share a stage, up to the next heading', async () => {
  const tasks = await tasksOf('- [ ] A', '- [ ] [P] B', '- [ ] [P] C', '# Next', '- [ ] [P] D', '- [ ] E');
  expect(tasks.map((task) => task.stage)).toEqual([1, 2, 2, 3, 4]);
});
