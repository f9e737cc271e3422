import { parseCommands } from '../../lib/shell/syntax.js';
import type { TracedScript } from './trace.js';

const NEVER_ENDS = [
  /\s--(watch|watchAll|ui)(=true)?(?!\S)(?! false)/,
  /^(tsc|vitest|mocha|ava|rollup|webpack|babel|vite)\s(.*\s)?-w(\s|$)/,
  /^(nodemon|ptw|webpack-dev-server)(\s|$)|^vite$/,
  /^(vite|vitest|next|nuxt|astro|webpack|ng|cypress|cargo|tsx) (dev|serve|watch|open)(\s|$)/,
  /^ng test(?!.*--(no-watch|watch[= ]false))/,
];
const CHANGES_FILES = [/\s--(fix|write|apply|apply-unsafe|updateSnapshot)(\s|$)/, /^(prettier|gofmt)\s(.*\s)?-w(\s|$)/];

/** A check has to end by itself, and has to judge the files without mending them. */
export function isFitForCheck(steps: TracedScript[]): boolean {
  const commands = steps.filter((step) => step.name).flatMap((step) => parseCommands(step.body.replace(/^@/gm, '')));
  return !commands.some((words) => [...NEVER_ENDS, ...CHANGES_FILES].some((pattern) => pattern.test(words.join(' '))));
}
