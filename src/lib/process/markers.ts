import { digest } from '../text.js';

/** Descendants inherit this variable, so it finds them after they have left their parent, group and session. */
export const MARKERS = 'RALPH_MARKERS';

export const ownerMarker = (owner: string): string => `owner-${digest(owner, 16)}`;

/** Keeps the markers that this process carries, so that a run inside a job ends with that job. */
export const markerEnv = (...markers: string[]): Record<string, string> => ({
  [MARKERS]: [process.env[MARKERS], ...markers].filter(Boolean).join(','),
});
