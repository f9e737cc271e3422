import { planOf, Project } from '../../support/project.js';

/** Its tests are the files in `cases/`, and one fails if it holds "red". They are reported as node:test does. */
export function projectWithTests(cases, tasks = 1, files = {}) {
  const runner = `import { readdirSync, readFileSync } from 'node:fs';
    import test from 'node:test';
    for (const name of readdirSync('cases'))
      test(name, () => { if (readFileSync('cases/' + name, 'utf8').includes('red')) throw new Error('It is red.'); });`;
  return new Project({
    'prd.json': planOf(tasks),
    Makefile: 'test:\n\t@node all.mjs\n',
    'all.mjs': runner,
    ...Object.fromEntries(Object.entries(cases).map(([name, content]) => [`cases/${name}`, content])),
    ...files,
  });
}

/** Its one found check is `make lint`, which runs the script. */
export const projectWithLint = (script, tasks = 1, files = {}) =>
  new Project({ 'prd.json': planOf(tasks), Makefile: 'lint:\n\t@sh lint.sh\n', 'lint.sh': script, ...files });
