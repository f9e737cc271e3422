import { describe, expect, test } from '@jest/globals';
import { refuseFalseFinish } from '../../src/plan/unread-tasks.js';
import { load, recordOf } from './helpers.js';

describe('a checklist', () => {
  test.each([
    ['\n<details>\n<summary>Two</summary>\n- [ ] B\n- [ ] C\n</details>', /:5: .*blank line/],
    ['\n<br>\n1. [-] B', /:4: .*blank line/],
    ['\n<!-- note\n\n- [ ] B', /:5: .*never closed/],
    ['\n```sh\nnpm test\n\n## Two\n- [ ] B\n', /:7: .*fence on line 3/],
    ['\n~~~\n- [ ] B', /:4: .*fence on line 3/],
    ['\n## Two\n\n    - [ ] B\n    - [ ] C', /:5: .*Indent it less/],
    ['      - [ ] B', /:2: .*Indent it less/],
    ['\t\t- [ ] B', /:2: .*Indent it less/],
    ['\n      - [ ] B', /:3: .*Indent it less/],
  ])('that loses %j is refused once the rest is done', async (rest, message) => {
    const plan = await load(`- [ ] A\n${rest}`, 'TASK.md');
    expect(plan).toMatchObject({ tasks: [{ title: 'A' }], doubts: [expect.stringMatching(message)] });
    expect(() => refuseFalseFinish(plan)).not.toThrow();
    const finished = await load(recordOf(plan.tick(plan.tasks[0].key)), 'TASK.md');
    expect(() => refuseFalseFinish(finished)).toThrow(message);
  });

  test.each([
    ['- [ ] Parent\n  - [x] B\n  - [ ]* C', 2],
    ['- [WIP] B', 2],
    ['- [o] B', 2],
    ['- ☐ B', 2],
    ['- \\[ \\] B', 2],
    ['- [ ]: B', 2],
    ['- **[ ]** B', 2],
    ['[ ] B', 2],
    ['\n[ ] B\n[ ] C', 3],
    ['\nThen:\n2. [ ] B', 4],
    ['### [ ] B', 2],
    ['\n|Done|Task|\n|-|-|\n|[ ]|B|', 5],
    ['\nWrite them so:\n\n    - [ ] B', 5],
    ['\n```sh\nmake\n- [ ] B\n```sh\nmake\n```', 5],
  ])('with %j is read, with a doubt about line %d', async (rest, line) => {
    const plan = await load(`- [x] A\n${rest}`, 'TASK.md');
    expect(plan.doubts).toEqual([expect.stringContaining(`TASK.md:${line}: `)]);
    expect(() => refuseFalseFinish(plan)).not.toThrow();
  });

  test.each([
    '```\n- [ ] B\n```',
    '> ```\n> - [ ] B\n> ```',
    '<!--\n- [ ] B\n-->',
    '<div>\n<!--\n- [ ] B\n-->\n</div>',
    '<pre>\n- [ ] B\n</pre>',
    '<details>\n```\n- [ ] B\n```\n</details>',
    '<br>\n- [x] B',
    '- [P] legend\n- [2026-01-29] note\n- [1] source\n- [a](link)\n- `[ ]` means open',
    '- [ ] Parent\n  - [x] B\n  - [ ] C',
  ])('with %j raises no doubt', async (rest) => {
    expect((await load(`- [x] A\n\n${rest}`, 'TASK.md')).doubts).toEqual([]);
  });

  test('that loses every box is told why', async () => {
    await expect(load('# Plan\n\n    - [ ] A', 'TASK.md')).rejects.toThrow(/:3: .*Indent it less/);
  });

  test('has a bounded number of doubts, lost tasks first', async () => {
    const { doubts } = await load(`- [x] A\n${'- [WIP] B\n'.repeat(50)}\n<br>\n- [ ] C`, 'TASK.md');
    expect(doubts).toHaveLength(11);
    expect([doubts[0], doubts[10]]).toEqual([expect.stringContaining(':54: '), expect.stringContaining('41 more')]);
  });
});

describe.each(['prd.json', 'prd.yaml'])('a second list in %s', (path) => {
  const [done, open] = [{ title: 'A', passes: true }, { title: 'B' }];

  test.each([
    [{ userStories: [{ title: 'A' }], tasks: [done, open] }, '"tasks" has open tasks, but only "userStories" is read'],
    [{ tasks: [{ title: 'A' }], phases: [{ tasks: [open] }] }, '"phases" has open tasks, but only "tasks" is read'],
  ])('with open tasks is a doubt, and a refusal once the first is done: %j', async (data, message) => {
    const plan = await load(data, path);
    expect(plan).toMatchObject({ tasks: [{ title: 'A' }], doubts: [expect.stringContaining(message)] });
    expect(() => refuseFalseFinish(plan)).not.toThrow();
    expect(() => refuseFalseFinish(plan.tick(plan.tasks[0].key))).toThrow(message);
  });

  test.each([[{ ...open, passes: true }], [{ ...open, status: 'cancelled' }], [{ title: 'A' }], ['US-1']])(
    'that holds only %j is no doubt',
    async (task) => {
      expect((await load({ userStories: [done], tasks: [task] }, path)).doubts).toEqual([]);
    },
  );
});
