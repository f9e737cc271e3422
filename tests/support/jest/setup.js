import './typescript.js';

export default (await import('../global-setup.ts')).default;
