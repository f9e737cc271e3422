export { runPlan } from './run-plan.js';
export { session } from './agent-session.js';
