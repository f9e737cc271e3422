// What makes a lane build with no configuration.
export { laneEnv } from './lane/env.js';
export { furnishLane } from './lane/furnish.js';
export { salvageLane } from './lane/salvage.js';
export { findSetup, type Setup } from './lane/setup.js';
export { annexOf, type Furnishings, type LaneSite } from './lane/site.js';
export { shareSubmoduleCommits, syncSubmodules } from './lane/submodules.js';
