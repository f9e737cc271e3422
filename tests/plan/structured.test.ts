import { describe, expect, test } from '@jest/globals';
import { UsageError } from '../../src/lib/errors.js';
import { load, ticked } from './helpers.js';

const only = async (task) => (await load([{ title: 'A', ...task }])).tasks[0];

describe('reading', () => {
  test("reads Ralph's prd.json", async () => {
    const plan = await load({
      project: 'To-do',
      branchName: 'ralph/todo',
      userStories: [{ id: 'US-1', title: 'Add', acceptanceCriteria: ['Saved'], priority: 2, passes: false }],
    });
    expect(plan).toMatchObject({ format: 'json', name: 'To-do', branchName: 'ralph/todo', declaresOrder: false });
    expect(plan.tasks).toMatchObject([
      { id: 'US-1', key: 'US-1', title: 'Add', line: 5, done: false, priority: 2, criteria: ['Saved'] },
    ]);
  });

  const [a, b] = [{ name: 'A' }, { description: 'B' }];
  test.each([
    [[a, b]],
    [{ user_stories: [a, b] }],
    [{ gates: [{ name: 'Gate' }], stories: [a, b] }],
    [{ userStories: [], tasks: [a, b] }],
    [{ phases: [{ tasks: [a] }, { name: 'Later' }, { tasks: [b] }] }],
  ])('finds the tasks in %j', async (data) => {
    for (const path of ['prd.json', 'prd.yaml', 'prd.json.example']) {
      expect((await load(data, path)).tasks).toMatchObject([
        { id: '1', title: 'A' },
        { id: '2', title: 'B' },
      ]);
    }
  });

  test.each([
    [{ passed: true }, { done: true }],
    [{ completed: 'Yes' }, { done: true }],
    [{ status: 'Done' }, { done: true }],
    [{ status: 'done (PR #12)' }, { done: true }],
    [{ status: '✅ Merged in abc123' }, { done: true }],
    [{ status: 'done?' }, { done: false }],
    [{ status: 'done-ish' }, { done: false }],
    [{ status: 'implemented, but not tested' }, { done: false }],
    [{ status: 'passive' }, { done: false }],
    [{ tested: true }, { done: true }],
    [{ status: 'todo', tested: true }, { done: false }],
    [{ status: 'done', tested: false }, { done: true }],
    [{ status: 'not done' }, { done: false }],
    [{ status: 'completed', passes: false }, { done: false }],
    [{ status: 'todo', complete: true }, { done: true }],
    [{ status: 'cancelled' }, { done: false, optional: true }],
    [{ priority: 'P1-High' }, { priority: 1 }],
    [{ priority: 'Low' }, { priority: 3 }],
    [{ ambiguous: true }, { ambiguous: true }],
    [{ steps: [{ text: 'Step', completed: true }] }, { criteria: ['Step'] }],
    [{ acceptance_criteria: 'One line' }, { criteria: ['One line'] }],
  ])('reads %j as %j', async (fields, expected) => {
    expect(await only(fields)).toMatchObject(expected);
  });

  test('a task with no priority goes after those that have one', async () => {
    const { tasks } = await load([{ title: 'A' }, { title: 'B', priority: 7 }]);
    expect(tasks[0].priority).toBeGreaterThan(tasks[1].priority);
  });

  test("a task's commands are its own and the plan's", async () => {
    const plan = await load({ qualityGates: { test: 'npm test' }, tasks: [{ title: 'A', testCommands: ['make a'] }] });
    expect(plan.tasks[0].commands).toEqual(['make a', 'npm test']);
  });

  test.each([
    { dependsOn: [1, 'b'] },
    { depends_on: '1, B' },
    { blockedBy: [{ id: 1 }], dependencies: ['Second', 'none'] },
  ])('resolves %j', async (fields) => {
    const plan = await load([
      { id: 1, title: 'First' },
      { id: 'b', title: 'Second' },
      { title: 'Third', ...fields },
    ]);
    expect(plan.tasks[2].dependsOn.toSorted()).toEqual(['1', 'b']);
    expect(plan.declaresOrder).toBe(true);
  });

  test('numeric ids keep their digits', async () => {
    const { tasks } = await load('- {id: 1.1, title: A}\n- {id: 1.10, title: B}\n- {id: 007, title: C}', 'a.yml');
    expect(tasks.map((task) => task.id)).toEqual(['1.1', '1.10', '007']);
  });

  test('keys are safe and distinct, and stay when tasks move', async () => {
    const ids = ['a', 'A', 'a--2', '../x', '-rf', 'x.lock', '任务', 'y'.repeat(300), undefined];
    const tasks = ids.map((id) => ({ id, title: '$(reboot)' }));
    const keys = (await load(tasks)).tasks.map((task) => task.key);
    expect(new Set(keys.map((key) => key.toLowerCase())).size).toBe(ids.length);
    for (const key of keys) expect(key).toMatch(/^[a-z\d][a-z\d-]{0,40}$/i);
    expect((await load([{ title: 'New' }, ...tasks])).tasks.slice(1).map((task) => task.key)).toEqual(keys);
  });

  test('wording follows the text, not the marker or the order of fields', async () => {
    const { wording } = await only({ notes: 'x', scope: 'y' });
    expect((await only({ scope: 'y', passes: true, notes: 'x' })).wording).toBe(wording);
    expect((await only({ notes: 'x', scope: 'z' })).wording).not.toBe(wording);
  });

  test('aliases that multiply are read once', async () => {
    const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
    const plan = await load(['a0: &a0 [x]', ...levels, 'tasks: [{title: A, steps: *a30}]'].join('\n'), 'a.yaml');
    expect(plan.tasks[0].title).toBe('A');
  });
});

describe('ticking', () => {
  test.each([
    ['[{"task":"A","passes":false}, // note\n]', '[{"task":"A","passes":true}, // note\n]'],
    ['[{"task":"A","passes":"false"}]', '[{"task":"A","passes":"true"}]'],
    ['[{"task":"A","tested":false}]', '[{"task":"A","tested":true}]'],
    ['[{"task":"A","status":"todo","tested":true}]', '[{"task":"A","status":"done","tested":true}]'],
    [
      '[{"task":"A","status":"done?"},{"task":"B","status":"done (PR #12)"}]',
      '[{"task":"A","status":"done"},{"task":"B","status":"done (PR #12)"}]',
    ],
    ['[{"task":"A","passes":null}]', '[{"task":"A","passes":true}]'],
    ['[{"task":"A","status":"TODO","passed":0}]', '[{"task":"A","status":"DONE","passed":1}]'],
    [
      '[{"task":"A","status":null},{"task":"B","status":"merged"}]',
      '[{"task":"A","status":"merged"},{"task":"B","status":"merged"}]',
    ],
    ['[{"task":"A"},{"task":"B","complete":true}]', '[{"task":"A", "complete": true},{"task":"B","complete":true}]'],
    ['[{"task":"A"},{"task":"B","status":"open"}]', '[{"task":"A", "status": "done"},{"task":"B","status":"open"}]'],
    ['[{\r\n\t"task": "A"\r\n}]', '[{\r\n\t"task": "A",\r\n\t"passes": true\r\n}]'],
  ])('JSON %j', async (before, after) => {
    expect(await ticked(before, 'a.json', 0)).toBe(after);
  });

  test.each([
    ['- title: A\n  completed: No # soon\n', '- title: A\n  completed: Yes # soon\n'],
    ["- title: A\n  status: 'pending'", "- title: A\n  status: 'done'"],
    ['- title: A\n  passes:\n', '- title: A\n  passes: true\n'],
    ['- title: A # first\n', '- title: A # first\n  passes: true\n'],
    ['- title: A\n  notes: |\n    text\n', '- title: A\n  passes: true\n  notes: |\n    text\n'],
    ['- {title: A}', '- {title: A, passes: true}'],
    ['-\u00a0title:\u00a0A\n\u00a0 done:\u00a0no', '-\u00a0title:\u00a0A\n\u00a0 done:\u00a0yes'],
  ])('YAML %j', async (before, after) => {
    expect(await ticked(before, 'a.yaml', 0)).toBe(after);
  });

  test.each([
    '- &a {title: A, passes: false}\n- {<<: *a, title: B}',
    '- {title: A, passes: &no false}\n- {title: B, passes: *no}',
  ])('a tick does not spread through an anchor: %j', async (text) => {
    const doneAfter = async (at) =>
      (await load(await ticked(text, 'a.yaml', at), 'a.yaml')).tasks.map((task) => task.done);
    expect(await doneAfter(0)).toEqual([true, false]);
    expect(await doneAfter(1)).toEqual([false, true]);
  });
});

test.each(
  [
    ['a.json', '', 'a.json: the file is empty'],
    ['a.json', '{\n"tasks": [\n{"title": "A"} {', 'a.json:3: not valid JSON: comma expected'],
    ['a.json', '[\u00a0]', 'no-break space'],
    ['a.json', '['.repeat(100_000), 'nested too deeply'],
    ['a.json', '```json\n[]\n```', 'a.json:1: the plan is wrapped in a code fence'],
    ['a.json', '[\n<<<<<<< HEAD\n]', 'a.json:2: a git conflict marker'],
    ['a.json', '{"completedFeatures": [{"name": "A"}]}', 'no task list found'],
    ['a.json', '{"tasks": []}', 'the task list is empty'],
    ['a.json', '[\n"Do it"]', 'a.json:2: task 1: it has no fields'],
    ['a.json', '[{"id": 1}]', 'Give it a "title"'],
    ['a.json', '[{"title": "A", "passes": "partly"}]', '"passes" is neither true nor false'],
    ['a.json', '[{"title": "A", "dependsOn": ["Z"]}]', 'task 1 depends on "Z", which is not in the plan'],
    [
      'a.yaml',
      '- {title: A, dependsOn: 2}\n- {title: B, dependsOn: 3}\n- {title: C, dependsOn: 2}',
      'a.yaml:2: task 2 is in a dependency cycle: 2 -> 3 -> 2',
    ],
    ['a.yaml', '- {title: A, dependsOn: 1}', 'cycle: 1 -> 1'],
    ['a.yaml', '- {id: a, title: A, dependsOn: b}\n- {id: b, title: B, parallel_group: 2}', 'later parallel group'],
    ['a.yaml', '- {title: A, parallel_group: first}', 'parallel_group must be a number'],
    ['a.yaml', '- title: A\n  title: B', 'a.yaml:2: not valid YAML: duplicated'],
    ['a.yaml', '- title: A\n---\n- title: B', 'several YAML documents'],
    ['a.json', `[${'{},'.repeat(10_001)}]`, 'more than 10,000 tasks'],
    ['a.json', ' '.repeat(11_000_000), 'over 10 MB'],
  ].map(([path, text, message]) => ({ path, text, message })),
)('refuses: $message', async ({ path, text, message }) => {
  const loading = load(text, path);
  await expect(loading).rejects.toThrow(UsageError);
  await expect(loading).rejects.toThrow(message);
});
