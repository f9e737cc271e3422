import { expect, test } from '@jest/globals';
import { layOutGraph } from '../../../src/reporting/report/graph.js';
import { gatherReport } from '../../../src/reporting/report/report.js';
import { COLOURS, TINT_PERCENT } from '../../../src/reporting/report/style.js';
import { wrapText } from '../../../src/reporting/report/wrap-text.js';
import { Recording } from '../recording.js';

const [AHEAD, BEHIND] = ['a'.repeat(40), 'b'.repeat(40)];

async function checkBars({ run }) {
  const bars = (await gatherReport(run, [])).timeline.lanes.flatMap((lane) => lane.bars);
  return bars.filter(({ title }) => title.startsWith('check')).map(({ title, tone }) => `${title} [${tone}]`);
}

test('a check that was called off, or still runs, is not green', async () => {
  const recording = new Recording(1).begin('T1').finish('T1').check('T1').check('T1', undefined, '', AHEAD);
  const release = recording.live();
  const whileLive = await checkBars(recording);
  release();
  expect(whileLive).toEqual(['check (npm test): called off [quiet]', 'check (npm test): still running [quiet]']);
  expect((await checkBars(recording))[1]).toBe('check (npm test): called off [quiet]');
});

test("a failure behind a candidate is the task's own only once that candidate has landed", async () => {
  const recording = new Recording(2).begin('T1').finish('T1').check('T1', 'passed', '', AHEAD);
  recording.begin('T2').finish('T2').check('T2', 'failed', '', BEHIND, { parent: AHEAD });
  expect((await checkBars(recording))[1]).toBe('check (npm test): failed on top of unlanded work of T1 [warning]');
  recording.land('T1', { commit: AHEAD });
  expect(await checkBars(recording)).toEqual(['check (npm test): passed [good]', 'check (npm test): failed [bad]']);
});

test('draws no arrow that others imply', async () => {
  const tasks = { T2: { dependsOn: ['T1'] }, T3: { dependsOn: ['T2'] }, T4: { dependsOn: ['T1', 'T3'] } };
  const report = await gatherReport(new Recording(4, { tasks }).run, []);
  expect(layOutGraph(report.tasks).edges.map(String)).toEqual(['T1,T2', 'T2,T3', 'T3,T4']);
});

test.each([
  ['one two three', ['one two', 'three']],
  ['a-very-long-id x', ['a-very-l', 'ong-id x']],
  ['購入履歴を表示', ['購入履歴', 'を表示']],
])("a box's text wraps whole: %s", (text, lines) => {
  expect(wrapText(text, 8)).toEqual(lines);
});

// The formulas are those of WCAG 2.
const channels = (colour) => colour.match(/\w\w/g).map((pair) => parseInt(pair, 16) / 255);
function luminance(rgb) {
  const [red, green, blue] = rgb.map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}
function contrast(...pair) {
  const [darker, lighter] = pair.map(luminance).sort((a, b) => a - b);
  return (lighter + 0.05) / (darker + 0.05);
}

test.each(Object.entries(COLOURS))('all text has a contrast of 4.5 or more in the %s theme', (_, colours) => {
  const { page, card, ink, quiet, good, bad, warning, plain } = colours;
  for (const tone of [quiet, good, bad, warning, plain].map(channels)) {
    const tint = tone.map((part, at) => (part * TINT_PERCENT + channels(card)[at] * (100 - TINT_PERCENT)) / 100);
    for (const text of [tone, channels(ink), channels(quiet)])
      for (const ground of [channels(page), channels(card), tint])
        expect(contrast(text, ground)).toBeGreaterThanOrEqual(4.5);
  }
});
