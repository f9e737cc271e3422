import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../lib/errors.js';

const USUAL_PLACES = ['prd.json', 'ralph/prd.json', 'scripts/ralph/prd.json'];

/** The absolute path of the plan that was named, or else of the one in a usual place. */
export function findPlan(cwd: string, given?: string): string {
  if (given !== undefined) return resolve(cwd, given);
  const found = USUAL_PLACES.map((place) => resolve(cwd, place)).find((path) => existsSync(path));
  if (found) return found;
  throw new UsageError(
    `No plan found in ${cwd}: looked for ${USUAL_PLACES.join(', ')}. Name a plan, or write one with \`ralph-temporal plan new\`.`,
  );
}
