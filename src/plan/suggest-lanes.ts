/** More agents than this at once would crowd most laptops, and reach a subscription's limit sooner. */
const MOST_SUGGESTED = 4;

/** The `--parallel` to suggest for a plan of which `width` tasks can run at once. */
export const suggestLanes = (width: number): number => Math.min(width, MOST_SUGGESTED);
