import { expect, test } from '@jest/globals';
import { readPatterns } from '../../../src/activities/commit/progress-file.js';

test('the patterns include their subsections, and end at the first entry', () => {
  const progress =
    '# Progress\n\n## Codebase Patterns\n- One\n\n### Backend\n- Two\n\n## 2026-01-01 - T1\n- Summary: x\n';
  expect(readPatterns(progress).trim()).toBe('- One\n\n### Backend\n- Two');
});
