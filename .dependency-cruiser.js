/** The folders of src/. Each may import only those after it. */
const LAYERS = 'cli client worker workflows activities temporal reporting run agents workspace plan lib'.split(' ');

const within = (layers) => `^src/(${layers.join('|')})(/|\\.ts$)`;
const rule = (name, from, to) => ({ name, severity: 'error', from: { path: from }, to });
const belowTemporal = LAYERS.slice(LAYERS.indexOf('temporal') + 1);

export default {
  forbidden: [
    rule('no-cycles', '^src', { circular: true }),
    ...LAYERS.slice(1).map((layer, place) =>
      rule('imports-run-downward', within([layer]), { path: within(LAYERS.slice(0, place + 1)) }),
    ),
    rule('the-contract-stands-alone', '^src/contract', { path: '^src' }),
    rule('knows-nothing-of-temporal', within(['cli', ...belowTemporal]), { path: '@temporalio' }),
    rule('commands-reach-runs-through-the-client', within(['cli']), {
      path: within(['workflows', 'activities', 'run']),
      dependencyTypesNot: ['type-only'],
    }),
  ],
  options: { tsPreCompilationDeps: true, doNotFollow: { path: 'node_modules' } },
};
