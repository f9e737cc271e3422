// ralph-temporal beside ralph-tui and ralphy, with scripted agents. The caller provides the Temporal server.
// Each of these needs the machine to itself.
export { raceLongChecks, raceWide } from './graphs.js';
export { raceLosses } from './losses.js';
export { raceRealRuns } from './real.js';
