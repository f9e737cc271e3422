export { run } from './run.js';
export { session } from './agent-session.js';
