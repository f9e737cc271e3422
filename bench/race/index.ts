// ralph-temporal beside ralph-tui and ralphy, with scripted agents. The caller provides the Temporal server.
// The graphs, the chain and the variants may run at the same time. The other two need the machine to themselves.
export { raceChain, raceGraphs, raceWide } from './graphs.js';
export { raceLosses } from './losses.js';
export { raceVariants } from './variants.js';
