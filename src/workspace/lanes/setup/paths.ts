export interface LanePaths {
  /** The root of the user's checkout. A fleet's worker has none. */
  checkout: string | undefined;
  lane: string;
  /** Where the user ran `start`, relative to the root. */
  folder: string;
}

export interface LaneSetup {
  /** Files and folders, relative to the root, that came from the checkout and are never committed. */
  copied: string[];
  /** What the lane's core.hooksPath must be. */
  hooksPath?: string;
  /** The fingerprint of the set-up that the copied dependencies make needless. */
  setupDone?: string;
}

/** Holds what belongs to a lane but not in its work tree. It goes when the lane does. */
export const sidecarDir = (lane: string): string => `${lane}.annex`;
