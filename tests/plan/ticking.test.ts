import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { dump } from 'js-yaml';
import { decode } from '../../src/lib/encoding.js';
import { load, recordOf } from './helpers.js';

const title = fc
  .oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('"passes": false', '[ ] é', 'two\nlines'))
  .map((text) => `Do ${text}.`);
const task = fc.record(
  {
    id: fc.constantFrom('a', 'b', 7),
    passes: fc.constantFrom(true, false, null),
    status: fc.constantFrom('todo', 'Done', null),
    title,
    steps: fc.array(title, { maxLength: 2 }),
  },
  { requiredKeys: ['title'], noNullPrototype: true },
);
const tasks = fc.array(task, { minLength: 1, maxLength: 6 });
const box = fc.tuple(fc.constantFrom('', '  ', '    '), fc.constantFrom('[ ]', '[x]', '[-]', '[]', '[ ]*'), title);

const formats = {
  'a.json': fc
    .tuple(tasks, fc.constantFrom(0, 2, '\t'))
    .map(([list, indent]) => JSON.stringify({ tasks: list }, null, indent)),
  'a.yaml': fc.tuple(tasks, fc.constantFrom(-1, 2, 3)).map(([list, flowLevel]) => dump({ tasks: list }, { flowLevel })),
  'a.md': fc
    .array(box, { maxLength: 8 })
    .map((boxes) => ['- [ ] First', ...boxes.map(([indent, mark, text]) => `${indent}- ${mark} ${text}`)].join('\n')),
};
const saved = fc.constantFrom(
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  (text) => iconv.encode(text, 'utf16be', { addBOM: true }),
);

test.each(Object.entries(formats))(
  'a ticked %s is what reading its bytes gives, with one more task done',
  async (path, texts) => {
    await fc.assert(
      fc.asyncProperty(texts, saved, fc.array(fc.nat(), { minLength: 1, maxLength: 6 }), async (text, save, picks) => {
        let plan = await load(save(text), path);
        for (const pick of picks) {
          const { key } = plan.tasks[pick % plan.tasks.length];
          const expected = plan.tasks.map((each) => ({ ...each, done: each.done || each.key === key, line: 0 }));
          plan = plan.tick(key);
          expect(plan.tasks.map((each) => ({ ...each, line: 0 }))).toEqual(expected);
          expect((await load(recordOf(plan), path)).tasks).toEqual(plan.tasks);
        }
      }),
      { seed: 1, numRuns: 150 },
    );
  },
);

test.each([
  ['utf8', true, 'Créer 任务 👩‍🔧'],
  ['utf16le', true, 'Créer 任务 👩‍🔧'],
  ['utf16be', true, 'Créer 任务'],
  ['windows-1252', false, 'Créer la tâche – “vite”'],
  ['shift_jis', false, 'ユーザーの一覧を表示するためのページを作成してください'],
])('a tick keeps every other byte of %s', async (encoding, addBOM, name) => {
  const save = (passes) => iconv.encode(`[{"title": "${name}",\r\n "passes": ${passes}}]`, encoding, { addBOM });
  const plan = await load(save(false));
  expect(plan.tasks[0].title).toBe(name);
  expect(recordOf(plan.tick(plan.tasks[0].key))).toEqual(save(true));
  expect(recordOf(plan)).toEqual(save(false));
});

test('any bytes come back from their text', () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 40 }), (bytes) => {
      const { text, encode } = decode(Buffer.from(bytes));
      expect(encode(text)).toEqual(Buffer.from(bytes));
    }),
    { seed: 1 },
  );
});
