import type { RawSettings } from '../../lib/config/schema.js';
import { overlay } from '../../lib/config/settings.js';

/** A run keeps each flag that it was given until it is given another value, or `null`, which drops it. */
export const mergeFlags = (kept: RawSettings, given: RawSettings): RawSettings =>
  Object.fromEntries(Object.entries(overlay(kept, given)).filter(([, value]) => value !== null));

/** The flags that decide what a run may spend, or what it may do unwatched. */
const LIMITS = ['budget', 'token_budget', 'max_iterations', 'approve_each', 'pr'] as const;

/** Tells of those limits that are in force although this command did not give them. */
export function describeKeptLimits(flags: RawSettings, given: RawSettings): string[] {
  const kept = LIMITS.filter((key) => flags[key] && given[key] === undefined).map((key) =>
    [`--${key.replaceAll('_', '-')}`, ...(flags[key] === true ? [] : [flags[key]])].join(' '),
  );
  return kept.length ? [`The run keeps its earlier flags, with ${kept.join(', ')}. --unset NAME drops one.`] : [];
}
