export interface LanePaths {
  /** The root of the user's checkout. A fleet's worker has none. */
  checkout: string | undefined;
  lane: string;
  /** Where the user ran `start`, relative to the root. */
  folder: string;
  /** Where the checks of the lane's commit run commands, relative to the root. Known once the lane is open. */
  checkedFolders?: string[];
}
