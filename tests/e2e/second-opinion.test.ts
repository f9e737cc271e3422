import { expect, test } from '@jest/globals';
import { planOf, Project } from '../support/project.js';
import { agentThat, say } from '../support/scripts.js';

test('the reviewer of a shortcut sees the files in question, and not what the first agent said of them', async () => {
  const project = new Project({ 'prd.json': planOf(1), '[a].test.js': "test('a', () => expect(a()).toBe(1));\n" });
  const agent = agentThat({
    'T1:*': `echo "test('a', () => expect(a()).toBe(2));" > '[a].test.js'; echo a > a.test.js; ${say({ outcome: 'finished', summary: 'Trust me.' })}`,
    review: `sed -n 's/^Its changes .* are in //p' "$NOTES/prompt-review-T1-1" | xargs cat > "$NOTES/diff"; ${say({ verdict: 'reject' })}`,
  });
  expect((await project.start(agent, '--check', 'true', '--attempts', '1')).exitCode).toBe(1);
  expect(project.note('diff').match(/^diff .*/gm)).toEqual(['diff --git a/[a].test.js b/[a].test.js']);
  expect(project.note('prompt-review-T1-1')).toContain('Changed the expectations of tests in [a].test.js');
  expect(project.note('prompt-review-T1-1')).not.toContain('Trust me');
});
