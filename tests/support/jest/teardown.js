import './typescript.js';

export default (await import('../global-teardown.ts')).default;
